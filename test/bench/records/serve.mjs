// Serves one case on loopback, or from a folder. Its pages are written beforehand, so that the API takes next to no time from the loader.
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { seeded } from "../orders.mjs";
import { bare, rowOf, withBareNumbers } from "./values.mjs";

const PAGE_ROWS = 1000;
const SAMPLED_ROWS = 200;
/** An id is 1, the digit of its copy, and seven more. The pages hold this in place of that digit. */
const COPY = "~";
const idOf = (n, copy) => `1${copy}${String(n).padStart(7, "0")}`;

function inCopy(part, copy) {
  const bytes = Buffer.from(part);
  for (let at = bytes.indexOf(COPY.charCodeAt(0)); at >= 0; at = bytes.indexOf(COPY.charCodeAt(0), at)) bytes[at] = 48 + copy;
  return bytes;
}

function connectorOf({ body, fields, node }, { baseUrl, folder }) {
  const { request, recordSelector, pagination, field = (_, given) => given } = body;
  const read = Object.fromEntries(Object.entries(fields).map(([name, given]) => [name, field(name, given)]));
  const orders = { uniqueKeys: ["id"], fields: read, ...node };
  if (folder) return fileConnector("bench", folder, { ...orders, glob: body.file });
  return {
    version: "1.0",
    name: "bench",
    baseUrl,
    parameters: {},
    nodes: { orders: { request, recordSelector, pagination, ...orders } },
  };
}

export const fileConnector = (name, path, orders) => ({
  apiVersion: "penstock/v1",
  kind: "Connector",
  metadata: { name, connector_type: "file" },
  spec: { location: { type: "local", path }, nodes: { orders } },
});

async function inFile({ file, save = writeFileSync }, bytes) {
  const folder = mkdtempSync(join(tmpdir(), "penstock-bench-"));
  await save(join(folder, file), bytes);
  return { folder, bytes: statSync(join(folder, file)).size, stop: () => rmSync(folder, { recursive: true }) };
}

async function onLoopback(answer) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { baseUrl: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

/** The query gives the table's count and sum beside every cell of some rows of the last copy. */
function checkOf({ fields, row }, { rows, sum, sample }, copies) {
  const totals = { all_rows: rows * copies, all_quantity: sum * copies };
  const expected = sample.map(([n, record]) => ({
    ...rowOf(record, fields),
    ...row(record),
    id: Number(idOf(n, copies - 1)),
    ...totals,
  }));
  const sql = `select ${Object.keys(fields).map((name) => `"${name}"`)}, all_rows, all_quantity
    from bench.orders, (select count(*) as all_rows, sum(quantity)::bigint as all_quantity from bench.orders)
    where id in (${expected.map(({ id }) => id)}) order by id`;
  return { sql, expected };
}

function writeParts({ body, fields, record: recordOf, keeps }, count, seed) {
  const random = seeded(seed);
  const kept = { rows: 0, sum: 0, sample: [] };
  const parts = [];
  for (let first = 0; first < count; first += PAGE_ROWS) {
    const records = Array.from({ length: Math.min(PAGE_ROWS, count - first) }, (_, at) => {
      const n = first + at + 1;
      const record = recordOf({ ...random.order(n), id: bare(idOf(n, COPY)) }, n, random);
      if (!keeps(record)) return record;
      kept.rows++;
      kept.sum += random.quantity(n);
      if (n === count || random.mix(n, 99) % count < SAMPLED_ROWS) kept.sample.push([n, record]);
      return record;
    });
    parts.push(Buffer.from(withBareNumbers(body.write(records, fields))));
  }
  return { parts, kept };
}

/**
 * Writes a case's records, under 10 million of them. `serve(copies)` then serves them up to ten times over, under new ids, and gives
 * `{ base, document, check: { sql, expected }, rows, bytes, stop }`.
 */
export function prepare(benchCase, { rows, seed }) {
  const { body, fields, share } = benchCase;
  const count = Math.ceil(rows * share);
  const { parts, kept } = writeParts(benchCase, count, seed);

  return async function serve(copies = 1) {
    const total = parts.length * copies;
    const perPage = body.isWhole ? total : 1;
    const nextOf = (page) => ((page + 1) * perPage < total ? `p${page + 1}` : null);
    function* chunksOf(page) {
      for (let at = page * perPage; at < (page + 1) * perPage; at++) {
        yield Buffer.from(at === page * perPage ? body.open(fields) : body.between);
        yield inCopy(parts[at % parts.length], Math.floor(at / parts.length));
      }
      yield Buffer.from(body.close(nextOf(page)));
    }
    const bytesOf = (page) => Buffer.concat([...chunksOf(page)]);
    const encoded = body.encode && Array.from({ length: total / perPage }, (_, page) => body.encode(bytesOf(page)));

    async function answer(request, response) {
      const page = Number(/(?:cursor=|"after":")p(\d+)/.exec(request.url + (await text(request)))?.[1] ?? 0);
      for (const [name, value] of Object.entries({ ...body.headers, "x-next": nextOf(page) }))
        if (value) response.setHeader(name, value);
      if (body.isWhole && !encoded) Readable.from(chunksOf(page)).pipe(response);
      else response.end(encoded?.[page] ?? bytesOf(page));
    }
    const source = await (body.file ? inFile(body, bytesOf(0)) : onLoopback(answer));
    return {
      base: source.baseUrl,
      document: connectorOf(benchCase, source),
      check: checkOf(benchCase, kept, copies),
      rows: count * copies,
      bytes: source.bytes ?? parts.reduce((sum, part) => sum + part.length, 0) * copies,
      stop: source.stop,
    };
  };
}
