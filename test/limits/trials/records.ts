import { gzipSync } from "node:zlib";
import { manifest } from "../../support/documents.ts";
import { fileConnector, workbookOf, zipOf } from "../../support/files.ts";
import { reply } from "../../support/sandbox.ts";
import { tapDocument } from "../../support/taps.ts";
import { KB, keyed, MB, NOWHERE, nested, times } from "../trial.ts";

/** Serves a body to a node, which fails with these words or, given none, loads it. */
async function serve(t, body, recordSelector, words?, node = {}) {
  const api = await t.api(() => reply(200, body));
  const document = manifest(api, { recordSelector, ...node });
  await (words ? t.stops(document, words) : t.completes(document));
}

export default {
  async "A record, line or row of a streamed body or a file, and the JSON beside the records"(t, megabytes) {
    t.cap({ megabytes: 768 });
    const [text, words] = ["a".repeat((megabytes + 1) * MB), `over the limit of ${megabytes} MB`];
    await t.spares(() => reply(200, `{"data":[{"id":3},{"id":4,"name":"${text}"}]}`), words);
    await serve(t, `{"data":[],"note":"${text}"}`, { recordPath: ["data"] }, words);
    await serve(t, `{"id":1,"name":"${text}"}\n`, { responseFormat: "jsonl" }, words);
    await serve(t, `id,name\n1,a\n2,"${text}"\n`, { responseFormat: "csv" }, words);
    await serve(t, `<all><item><name>${text}</name></item></all>`, { responseFormat: "xml", recordPath: ["all", "item"] }, words);
    t.file("a.xlsx", workbookOf(`<row><c t="inlineStr"><is><t>${text}</t></is></c></row>`));
    await t.stops({ ...fileConnector({ glob: "a.xlsx" }), metadata: { name: "book", connector_type: "file" } }, words);
    await t.stops(tapDocument(`record({ id: 1, name: "a".repeat(${text.length}) })`, {}, "other"), words);
  },

  async "Nesting of a JSON value that is stored"(t, most) {
    const page = (depth, id = 1) => reply(200, `{"data":[{"id":2},{"id":${id},"name":${nested(depth, '"\\n"')}}]}`);
    const words = `deeper than the limit of ${most} levels`;
    await t.spares(() => page(most + 1), words, {}, page(most));
    for (const [depth, id] of [
      [most + 1, '"unfit"'],
      [1_000_000, '"unfit"'],
      [1_000_000, 1],
    ]) {
      await serve(t, page(depth, id).body, { recordPath: ["data"] }, words);
    }
    await serve(t, page(1_000_000).body, { recordPath: ["data"] }, words, { fields: undefined });
  },

  async "Nesting of XML"(t, most) {
    const body = (depth) => `<item><id>1</id>${"<a>".repeat(depth - 1)}${"</a>".repeat(depth - 1)}</item>`;
    const selector = { responseFormat: "xml", recordPath: ["item"] };
    await serve(t, body(most), selector);
    await serve(t, body(most + 1), selector, `deeper than the limit of ${most}`);
  },

  async "A CSV header"(t, most, kilobytes) {
    const body = (count) => `id,${times(count - 1, (index) => `k${index}`)}\n${times(count, () => 1)}\n`;
    const words = `first ${kilobytes} KB, and have at most ${most} columns`;
    await serve(t, body(most), { responseFormat: "csv" });
    await serve(t, body(most + 1), { responseFormat: "csv" }, words);
    await serve(t, `id,${"a".repeat((kilobytes + 64) * KB)}\n1,2\n`, { responseFormat: "csv" }, words);
  },

  async "What an archive or a workbook expands to"(t, ratio, megabytes, gigabytes) {
    const words = `limit of ${megabytes} MB (${ratio} times its size, at least ${megabytes} MB and at most ${gigabytes * KB} MB)`;
    const member = gzipSync(Buffer.alloc(16 * MB, " "));
    await serve(t, Buffer.concat([...times(megabytes / 16, () => member), gzipSync("0")]), { compression: "gzip" }, words);
    const zip = zipOf({ "a.json": "[]" });
    const entry = zip.indexOf("PK\x01\x02");
    zip.writeUInt16LE(8, entry + 10); // Deflated, so that it may declare another size.
    zip.writeUInt32LE(megabytes * MB + 1, entry + 24);
    await serve(t, zip, { compression: "zip" }, words);
    t.file("a.xlsx", zip);
    await t.stops({ ...fileConnector({ glob: "a.xlsx" }), metadata: { name: "book", connector_type: "file" } }, words);
  },

  "Files in a zip": (t, most) => serve(t, zipOf(keyed(most + 1, () => "[]")), { compression: "zip" }, `limit of ${most} files`),

  async "Inferred columns"(t, most) {
    t.cap({ megabytes: 1024 });
    const page = (count) => ({ data: [{ id: 1, ...keyed(count - 1, () => 1) }, { id: 2 }] });
    await t.spares(() => page(most + 1), `more than ${most} different keys`, { fields: undefined }, page(most));
  },

  "Digits of a decimal": (t, most) =>
    t.validUpTo(most, (precision) => manifest(NOWHERE, { fields: { id: { type: "decimal", precision } } }), `at most ${most}`),
};
