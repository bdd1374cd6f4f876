// The cases of `npm run bench:records`. Each is plain JSON with one thing changed:
//   body    how pages are written                  record  makes a record of an order
//   fields  the columns                            node    other keys of the node
//   row     the cells that `rowOf` cannot tell     keeps   which records pass the filters
//   share   the part of the rows that it loads     grows   it is run at ten times the size too
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { WORDS } from "../orders.mjs";
import * as bodies from "./bodies.mjs";
import * as files from "./files.mjs";
import { bare, instant } from "./values.mjs";

const { fields } = JSON.parse(readFileSync(new URL("../workloads/bulk.json", import.meta.url), "utf8")).nodes.orders;
const mapEntries = (object, change) => Object.fromEntries(Object.entries(object).map(change));
const text = { type: "string" };
const flatFields = mapEntries(fields, ([name, { type, dataPath = name }]) => [dataPath.replace(".", "_"), { type }]);
const flatRow = ({ customer, shipping }) => ({
  customer_id: customer.id,
  customer_email: customer.email,
  shipping_country: shipping.country,
  shipping_city: shipping.city,
});

const COPIED = ["number", "status", "day", "created_at", "quantity", "total", "discount", "is_gift", "note"];
const WIDE = Array.from({ length: 198 }, (_, at) => [`${COPIED[at % COPIED.length]}_${at}`, COPIED[at % COPIED.length]]);
const wide = {
  share: 0.1,
  fields: { id: fields.id, quantity: fields.quantity, ...Object.fromEntries(WIDE.map(([name, from]) => [name, fields[from]])) },
  record: (order) => ({
    id: order.id,
    quantity: order.quantity,
    ...Object.fromEntries(WIDE.map(([name, from]) => [name, order[from]])),
  }),
};

/** Each field is a level below the one before. */
const deep = {
  fields: mapEntries(fields, ([name, { type, dataPath = name }], depth) => [
    name,
    { type, dataPath: "in.".repeat(depth) + dataPath },
  ]),
  record: (order) =>
    Object.entries(fields).reduceRight((below, [name, { dataPath = name }]) => {
      const [key, inner] = dataPath.split(".");
      return { [key]: inner ? { [inner]: order[key][inner] } : order[key], in: below };
    }, null),
};

const digits = (count, n, { mix }, salt) =>
  [0, 1, 2, 3].reduce((all, part) => all + (1e9 + (mix(n, salt + part) % 8e9)), "").slice(0, count);
const longNumbers = {
  fields: { ...fields, number: { type: "integer" }, total: { type: "decimal", precision: 38, scale: 9 } },
  record: (order, n, random) => ({
    ...order,
    number: bare(digits(19, n, random, 20)),
    total: bare(digits(38, n, random, 30).replace(/\d{9}$/, ".$&")),
  }),
};

const FOREIGN = ["Überweisung", "поставка", "請求書の送付先", "تم الشحن", "παράδοση", "배송 완료", "🎁", "देय राशि"];
const foreign = (order, n, { pick }) => ({
  ...order,
  status: pick(FOREIGN, n, 20),
  note: [21, 22, 23, 24].map((salt) => pick(FOREIGN, n, salt)).join(" "),
  shipping: { ...order.shipping, city: pick(FOREIGN, n, 25) },
});

const everyType = {
  fields: {
    ...fields,
    total: { type: "decimal", precision: 12, scale: 2 },
    customer: { type: "object" },
    tags: { type: "array" },
  },
  record: (order, n, { pick }) => ({ ...order, tags: [pick(WORDS, n, 20), pick(WORDS, n, 21)] }),
  row: ({ total, customer, tags }) => ({
    total: total.toFixed(2),
    customer: JSON.stringify(customer),
    tags: JSON.stringify(tags),
  }),
};

/** From a date's ISO text, and the same in RFC 2822. */
const SPELLINGS = {
  epoch: ["X", (iso) => Date.parse(iso) / 1000],
  millis: ["x", (iso) => String(Date.parse(iso))],
  ms_date: ["msDate", (iso) => `/Date(${Date.parse(iso)}+0100)/`],
  mail: [undefined, (_, mail) => mail],
  slashes: ["DD/MM/YYYY HH:mm:ss", (iso) => `${iso.slice(8, 10)}/${iso.slice(5, 7)}/${iso.slice(0, 4)} ${iso.slice(11, 19)}`],
  named: ["DD MMM YYYY HH:mm:ss Z", (_, mail) => mail.slice(5)],
  offset: [undefined, (iso) => iso.replace("Z", "+0000")],
};
const dates = {
  fields: { ...fields, ...mapEntries(SPELLINGS, ([name, [format]]) => [name, { type: "datetime", format }]) },
  record(order) {
    const mail = new Date(order.created_at).toUTCString();
    return { ...order, ...mapEntries(SPELLINGS, ([name, [, spell]]) => [name, spell(order.created_at, mail)]) };
  },
  row: ({ created_at }) => mapEntries(SPELLINGS, ([name]) => [name, instant(created_at)]),
};

const inferred = {
  node: { fields: undefined },
  fields: { ...mapEntries(flatFields, ([name, field]) => [name, /^date/.test(field.type) ? text : field]) },
  record: ({ customer, shipping, ...rest }) => ({ ...rest, ...flatRow({ customer, shipping }) }),
};

/** A transformation, and the cells that it changes. */
const STEPS = {
  add: [{ field: "label", value: "{{ record.status }}/{{ record.channel }}" }, (o) => ({ label: `${o.status}/${o.channel}` })],
  remove: [{ field: "status" }, () => ({ status: null })],
  rename: [{ field: "channel", to: "label" }, (o) => ({ channel: null, label: o.channel })],
  coalesce: [{ field: "label", paths: ["coupon", "shipping.city"] }, (o) => ({ label: o.shipping.city })],
  lookup: [
    { field: "channel", values: { web: "W" }, default: "other" },
    (o) => ({ channel: o.channel === "web" ? "W" : "other" }),
  ],
  regexExtract: [{ field: "customer.email", pattern: "^user(\\d+)@", to: "label" }, (o) => ({ label: String(o.customer.id) })],
  regexReplace: [{ field: "note", pattern: "\\s+", replacement: "-" }, (o) => ({ note: o.note.replaceAll(" ", "-") })],
  trim: [{}, () => ({})],
  split: [{ field: "number", separator: "-", index: -1 }, (o) => ({ number: o.number.slice(4) })],
  hash: [{ field: "customer.email" }, (o) => ({ customer_email: createHash("sha256").update(o.customer.email).digest("hex") })],
  mask: [
    { field: "number", keepLast: 4 },
    (o) => ({ number: (o.number.length > 4 ? o.number.slice(-4) : "").padStart(o.number.length, "*") }),
  ],
  keysToLower: [{}, () => ({})],
};
const CHAINED = "keysToLower trim add remove lookup regexExtract regexReplace split mask hash".split(" ");
const transformed = ([type, [keys, row]]) => [
  type,
  { fields: { ...fields, label: text }, node: { transformations: [{ type, ...keys }] }, row },
];

const CHANGES = {
  json: { grows: true },
  "json-whole": { body: bodies.whole(bodies.json) },
  gzip: { body: bodies.gzipped },
  graphql: { body: bodies.graphql },
  ndjson: { body: bodies.ndjson },
  "ndjson-whole": { body: bodies.whole(bodies.ndjson) },
  csv: { body: bodies.csv },
  "csv-quoted": { body: bodies.quotedCsv },
  "csv-whole": { body: bodies.whole(bodies.csv), grows: true },
  "csv-whole-gzip": { body: bodies.whole(bodies.csvArchive) },
  xml: { body: bodies.xml },
  "xml-attributes": { body: bodies.xmlAttributes },
  "xml-whole": { body: bodies.whole(bodies.xml), grows: true },
  wide,
  "wide-inferred": {
    ...wide,
    node: inferred.node,
    fields: mapEntries(wide.fields, ([name, field]) => [name, /^date/.test(field.type) ? text : field]),
  },
  deep,
  "long-numbers": longNumbers,
  "non-ascii": { record: foreign },
  "every-type": everyType,
  dates,
  inferred,
  filters: {
    node: {
      recordFilter: [
        { path: ["note"], operator: "contains", value: " " },
        { path: ["shipping", "country"], operator: "isNotNull" },
        { path: ["status"], operator: "inList", value: "paid,open,refunded,void" },
        { path: ["customer", "id"], operator: "notEquals", value: 7 },
      ],
    },
    keeps: ({ customer }) => customer.id !== 7,
  },
  ...mapEntries(STEPS, transformed),
  "ten-steps": {
    fields: { ...fields, label: text },
    node: { transformations: CHAINED.map((type) => ({ type, ...STEPS[type][0] })) },
    row(order) {
      const row = {};
      for (const type of CHAINED) Object.assign(row, STEPS[type][1]({ ...order, ...row }));
      return row;
    },
  },
  flatten: { fields: flatFields, node: { transformations: [{ type: "flatten" }] }, row: flatRow },
  explode: {
    body: bodies.grouped,
    fields: { ...fields, shop: text },
    node: { transformations: [{ type: "explode", path: ["lines"], keep: ["shop"] }] },
    row: () => ({ shop: "east" }),
  },
};

const PLAIN = { body: bodies.json, share: 1, fields, record: (order) => order, row: () => ({}), keeps: () => true };

export const CASES = mapEntries(CHANGES, ([name, change]) => [name, { ...PLAIN, ...change }]);

/** In a file that does not say whether the day or the month comes first, one date must show it. */
const withClearDate = (order, n) => (n === 1 ? { ...order, day: "2026-01-31", created_at: "2026-01-31T00:00:00.000Z" } : order);

/** The same records in a folder. */
export const FILE_CASES = mapEntries(files, ([name, body]) => [`file-${name}`, { ...PLAIN, body, record: withClearDate }]);
