// The ways in which the API can write a page of records, each with the keys of a node that reads it.
import { gzipSync } from "node:zlib";
import { valueAt } from "./values.mjs";

const byCursor = (cursor) => ({ type: "cursor", cursorParam: "cursor", cursor });
const inHeader = byCursor({ from: "header", header: "x-next" });
const jsonOf = (records) => JSON.stringify(records).slice(1, -1);

/** A page is `open`, its records as `write` gives them with `between` between such runs, and `close(next)`. */
const TEXT = { request: { path: "/orders" }, pagination: inHeader, open: () => "", between: "", close: () => "" };

export const json = {
  ...TEXT,
  recordSelector: { recordPath: ["data"] },
  pagination: byCursor({ from: "body", path: ["next"] }),
  open: () => '{"data":[',
  write: jsonOf,
  between: ",",
  close: (next) => `],"next":${JSON.stringify(next)}}`,
};

export const gzipped = { ...json, encode: (bytes) => gzipSync(bytes, { level: 1 }), headers: { "content-encoding": "gzip" } };

/** Four records to each element of the page. */
export const grouped = {
  ...json,
  write: (records) =>
    jsonOf(
      Array.from({ length: Math.ceil(records.length / 4) }, (_, at) => ({
        shop: "east",
        lines: records.slice(at * 4, at * 4 + 4),
      })),
    ),
};

export const graphql = {
  ...json,
  request: { path: "/graphql", graphql: { query: "query($after: String) { orders(after: $after) { edges { node { id } } } }" } },
  recordSelector: { recordPath: ["data", "orders", "edges"] },
  pagination: { preset: "relay" },
  field: (name, field) => ({ ...field, dataPath: `node.${field.dataPath ?? name}` }),
  open: () => '{"data":{"orders":{"edges":[',
  write: (records) => jsonOf(records.map((node) => ({ node }))),
  close: (next) => `],"pageInfo":${JSON.stringify({ endCursor: next, hasNextPage: next !== null })}}}}`,
};

export const ndjson = {
  ...TEXT,
  recordSelector: { responseFormat: "jsonl" },
  write: (records) => records.map((record) => `${JSON.stringify(record)}\n`).join(""),
};

export const pathsOf = (fields) => Object.entries(fields).map(([name, { dataPath = name }]) => [name, dataPath.split(".")]);

export const csvOf = (cell, separator = ",") => ({
  ...TEXT,
  recordSelector: { responseFormat: "csv" },
  field: (_, { dataPath: _path, ...field }) => field,
  open: (fields) => `${Object.keys(fields).map(cell).join(separator)}\r\n`,
  write(records, fields) {
    const paths = pathsOf(fields);
    return records.map((record) => `${paths.map(([, path]) => cell(valueAt(record, path) ?? "")).join(separator)}\r\n`).join("");
  },
});

export const csv = csvOf((value) => value);
export const quotedCsv = csvOf((value) => `"${value}"`);
export const csvArchive = { ...csv, recordSelector: { responseFormat: "csv", compression: "gzip" }, encode: gzipped.encode };

function elements(record) {
  let text = "";
  for (const [name, value] of Object.entries(record)) {
    if (value === null) text += `<${name} xsi:nil="true"/>`;
    else text += `<${name}>${typeof value === "object" ? elements(value) : value}</${name}>`;
  }
  return text;
}

export const xml = {
  ...TEXT,
  recordSelector: { responseFormat: "xml", recordPath: ["orders", "order"] },
  open: () => '<?xml version="1.0" encoding="UTF-8"?>\n<orders xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">\n',
  write: (records) => records.map((record) => `<order>${elements(record)}</order>\n`).join(""),
  close: () => "</orders>",
};

export const xmlAttributes = {
  ...xml,
  field: (name, field) => ({ ...field, dataPath: `@${name}` }),
  write(records, fields) {
    const paths = pathsOf(fields);
    const attributesOf = (record) => paths.map(([name, path]) => ` ${name}='${valueAt(record, path) ?? ""}'`).join("");
    return records.map((record) => `  <order${attributesOf(record)}/>\n`).join("");
  },
};

/** All the records in one answer, which is large enough to wait in a file. */
export const whole = (body) => ({ ...body, pagination: undefined, isWhole: true });
