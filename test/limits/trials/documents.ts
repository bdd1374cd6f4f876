import { hello, scoped } from "../../support/control.ts";
import { connection, manifest, node } from "../../support/documents.ts";
import { fileConnector } from "../../support/files.ts";
import { tapDocument } from "../../support/taps.ts";
import { KB, keyed, MB, NOWHERE, nested, times } from "../trial.ts";

const withNode = (keys, top?) => manifest(NOWHERE, keys, top);
const withPath = (path) => withNode({ request: { method: "GET", path } });
const typed = (type, spec) => ({ ...hello("acme", spec), metadata: { name: "acme", connector_type: type } });
const letters = (count) => "a".repeat(count);

export default {
  async "A file of documents, or a draft"(t, megabytes, depth) {
    const [text, tooLong] = [JSON.stringify(hello("acme")), `over the limit of ${megabytes * MB} bytes`];
    await t.validUpTo(megabytes * MB, (size) => text.padEnd(size), tooLong);
    await t.rejects("PUT /connectors/acme/draft", { text: text.padEnd(megabytes * MB + 1) }, tooLong);
    const tooDeep = `nested more than ${depth} levels deep`;
    await t.validUpTo(depth, (levels) => `{"x-deep":${nested(levels - 1)},${text.slice(1)}`, tooDeep);
    await t.validUpTo(depth, (levels) => `# YAML\n{ x-deep: ${nested(levels - 1, 0)}, ${text.slice(1)}`, tooDeep);
    for (const deep of [nested(MB - 1), `a: ${nested(depth + 1)}`, `a: ${nested(MB - 2)}`, "- ".repeat(MB)])
      await t.invalid(deep, tooDeep);
  },

  async "The same, with YAML aliases expanded"(t, values, characters) {
    const words = `more than ${values} values or ${characters} characters`;
    await t.invalid(`a: [${"0,".repeat(MB - 9)}]`, words);
    await t.invalid(`a: "${"\\q".repeat(MB - 9)}"`, "no known escape");
    await t.invalid(`a: &a [${times(999, () => 0)}]\nb: [${times(values / 1000 - 1, () => "*a")}]`, words);
    await t.invalid(`a: &a ${letters(characters / 8)}\nb: [${times(7, () => "*a")}]`, words);
    await t.invalid(
      `k0: &k0 [0]\n${times(30, (at) => `k${at + 1}: &k${at + 1} [${times(9, () => `*k${at}`)}]`).join("\n")}`,
      words,
    );
  },

  async "`defaults`, once copied into every node"(t, characters) {
    const defaults = { overview: letters(characters / 16) };
    await t.validUpTo(
      15,
      (count) => withNode({}, { defaults, nodes: keyed(count, () => node()) }),
      `more than ${characters} characters`,
    );
  },

  async "Nodes of a connector, of any type"(t, most) {
    const words = `at most ${most} nodes`;
    await t.validUpTo(most, (count) => withNode({}, { nodes: keyed(count, () => node()) }), words);
    const nodes = (each) => keyed(most + 1, () => each);
    await t.invalid(typed("file", { ...fileConnector().spec, nodes: nodes({ glob: "*.csv" }) }), words);
    await t.invalid(typed("kafka", { brokers: "kafka.example.com:9092", nodes: nodes({ topic: "a" }) }), words);
    await t.invalid(typed("postgres", { host: "db.example.com", database: "a", user: "a", nodes: nodes({ table: "a" }) }), words);
    await t.invalid(tapDocument("", { nodes: nodes({}) }), words);
  },

  async "Fields of a node, declared or from `fieldsFrom`"(t, most) {
    const names = times(most + 1, (index) => ({ name: `k${index}` }));
    const api = await t.api(({ path }) => ({ data: path === "/names" ? names : [keyed(most, (index) => index)] }));
    const wide = (count) => manifest(api, { uniqueKeys: ["k0"], fields: keyed(count, () => ({ type: "integer" })) });
    await t.invalid(wide(most + 1), `at most ${most} fields`);
    const nodes = {
      names: node({ request: { method: "GET", path: "/names" } }),
      items: node({ fieldsFrom: { node: "names", namePath: ["name"] } }),
    };
    await t.stops(manifest(api, {}, { nodes }), `more than ${most} fields`);
    t.cap({ megabytes: 2560, seconds: 30 });
    await t.completes(wide(most));
    await t.hasRows([`k${most - 1}`], [[most - 1]]);
  },

  async "The name of a connector, a connection or a scope"(t, most) {
    const words = `at most ${most} characters`;
    await t.validUpTo(most, (count) => scoped(hello(letters(count)), letters(most)), words);
    await t.invalid(scoped(hello("acme"), letters(most + 1)), words);
    await t.invalid(connection(letters(most + 1), { connector: "acme" }), words);
  },

  async "The name of a node or a parameter; of a field"(t, most, mostOfField) {
    const withNames = (ofNode, ofParameter, ofField) =>
      manifest(
        NOWHERE,
        {},
        {
          parameters: { [letters(ofParameter)]: { requiredType: "string" } },
          nodes: { [letters(ofNode)]: node({ uniqueKeys: [], fields: { [letters(ofField)]: { type: "string" } } }) },
        },
      );
    await t.valid(withNames(most, most, mostOfField));
    await t.invalid(withNames(most + 1, 1, 1), `at most ${most} characters`);
    await t.invalid(withNames(1, most + 1, 1), `at most ${most} characters`);
    await t.invalid(withNames(1, 1, mostOfField + 1), `at most ${mostOfField} characters`);
  },

  "A URL's template": (t, most) =>
    t.validUpTo(most, (count) => manifest({ url: `${NOWHERE.url}/`.padEnd(count, "a") }), `at most ${most} characters`),

  async "Expressions in a template; filters in an expression"(t, most, filters) {
    await t.validUpTo(most, (count) => withPath("/{{ 1 }}".repeat(count)), `at most ${most} expressions`);
    await t.validUpTo(filters, (count) => withPath(`/{{ "a"${" | json".repeat(count)} }}`), `at most ${filters} filters`);
  },

  "Keys in a path that is written as a list": (t, most) =>
    t.validUpTo(most, (count) => withNode({ recordSelector: { recordPath: times(count, () => "a") } }), `at most ${most}`),

  "Routers of a node"(t, most) {
    const router = (index) => ({ type: "list", partitionField: `p${index}`, values: ["a"] });
    return t.validUpTo(most, (count) => withNode({ partitionRouter: times(count, router) }), `at most ${most} routers`);
  },

  async "A date format"(t, most) {
    const [format, words] = [(count) => "YYYY".padEnd(count, "["), `at most ${most} characters`];
    const inField = (count) => withNode({ fields: { id: { type: "date", format: format(count) } } });
    await t.validUpTo(most, inField, words);
    await t.invalid(inField(MB), words);
    await t.invalid(withNode({ request: { method: "POST", path: "/", body: { a: `{{ 0 | date: "${format(MB)}" }}` } } }), words);
    const request = { into: "query", startName: "since", format: format(MB) };
    await t.invalid(withNode({ incremental: { strategy: "cursor", cursorPath: ["at"], request } }), words);
  },

  "A schedule": (t, most) =>
    t.invalid(
      connection("acme", { connector: "acme", schedule: "0 * * * *".padStart(most + 1, "0") }),
      `at most ${most} characters`,
    ),

  async "A connection's settings"(t, kilobytes) {
    await t.apply(withNode({}, { parameters: { Ids: { requiredType: "string" } } }));
    const file = (size) =>
      t.file("connection.json", connection("other", { connector: "Acme", parameters: { Ids: letters(size) } }));
    await t.refuses(`over the limit of ${kilobytes} KB`, "apply", "-f", file(kilobytes * KB));
    await t.accepts("apply", "-f", file((kilobytes - 1) * KB));
  },

  async "A connection's secrets"(t, most, bytes) {
    await t.apply(hello("acme"), connection("shop", { connector: "acme" }));
    const route = (index) => `PUT /connections/shop/secrets/S${index}`;
    await t.rejects(route(0), { value: letters(bytes + 1) }, `over the limit of ${bytes} bytes`);
    for (let index = 0; index < most; index++) await t.answers(route(index), { value: letters(index === 0 ? bytes : 20) });
    await t.rejects(route(most), { value: letters(20) }, `at most ${most} secrets`);
    await t.answers(route(1), { value: letters(21) });
  },

  async "A file that the command line reads: parameters, a query, a secret"(t, megabytes) {
    const [large, words] = [t.file("large", " ".repeat(megabytes * MB + 1)), `over the limit of ${megabytes} MB`];
    await t.refuses(words, "run", "-f", t.file("hello.json", hello("acme")), "--params", large);
    await t.refuses(words, "validate", "-f", large);
  },
};
