import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Pause } from "../../../shared/core/pause.ts";
import { Undecodable } from "../../../shared/records/decode/decoded.ts";
import { pagesOf, startOf } from "../../../shared/sources/http/paging/pages.ts";
import { Walk } from "../../../shared/sources/http/paging/walk.ts";
import { byCursor, items, manifest, perProject, range } from "../../support/documents.ts";
import { loaderWith } from "../../support/run.ts";

const inject = { into: "query", name: "at" };
const CALL = { node: { incremental: { strategy: "none" } }, selector: {} };
const STYLES = {
  offset: { type: "offset", inject, pageSize: 5 },
  page: { type: "page", inject, startPage: 1 },
  cursor: { type: "cursor", inject, cursor: { from: "body", path: ["next"] } },
  keyset: { type: "cursor", inject, cursor: { from: "lastRecord", path: ["id"] } },
};

/** A client whose pages vary in length, come back out of order, and stream two rows at a time. */
function listing({ style, count, sizes, delays }) {
  const held = new Set();
  let sent = 0;
  async function fetch({ injections }) {
    const at = injections?.[0].value ?? 0;
    for (let turn = delays[sent++ % delays.length]; turn > 0; turn--) await undefined;
    const size = style === "page" ? sizes[0] : sizes[at % sizes.length];
    const from = style === "page" ? (at - 1) * size : at;
    const data = items(from + 1, Math.min(count, from + size));
    const decoded = {
      document: { total: count, next: from + size < count ? from + size : null },
      found: "records",
      count: data.length,
      last: data.at(-1),
      batches: () => range(0, Math.ceil(data.length / 2) - 1).map((index) => data.slice(index * 2, index * 2 + 2)),
      dispose: async () => void held.delete(decoded),
    };
    held.add(decoded);
    return { kind: "ok", status: 200, headers: {}, decoded };
  }
  return { fetch, held, capacity: { inFlight: 3 } };
}

/** Reads it all, going on from the stored checkpoint after each pause. */
async function readAll(source, interruption, batchesPerTask) {
  const client = listing(source);
  const pages = pagesOf(CALL, { ...STYLES[source.style], totalPath: source.hasTotal ? ["total"] : undefined });
  const ids: number[] = [];
  for (let checkpoint = JSON.stringify(startOf(pages)); ; ) {
    const signals = { pause: new AbortController(), stop: new AbortController() };
    let batches = 0;
    const visitor = {
      take(records) {
        ids.push(...records.map(({ id }) => id));
        if (++batches === batchesPerTask) for (const name of interruption) signals[name].abort();
      },
      reached(progress) {
        checkpoint = JSON.stringify(progress);
      },
    };
    const pace = { pause: signals.pause.signal, stop: signals.stop.signal };
    const ending = await new Walk(client, pages, JSON.parse(checkpoint), visitor, { pace }).run().catch((error) => {
      if (!(error instanceof Pause)) throw error;
    });
    expect(client.held.size).toBe(0);
    if (ending) return { kind: ending.kind, ids };
  }
}

test("a read gives every row once and in order, wherever it is paused or stopped", async () => {
  const source = fc.record({
    style: fc.constantFrom(...Object.keys(STYLES)),
    hasTotal: fc.boolean(),
    count: fc.nat(60),
    sizes: fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1, maxLength: 5 }),
    delays: fc.array(fc.nat(30), { minLength: 1 }),
  });
  const interruption = fc.constantFrom([], ["pause"], ["pause", "stop"]);
  await fc.assert(
    fc.asyncProperty(source, interruption, fc.integer({ min: 1, max: 4 }), async (given, how, batches) => {
      expect(await readAll(given, how, batches)).toEqual({ kind: "done", ids: range(1, given.count) });
    }),
    { seed: 3, numRuns: 400 },
  );
});

test("a page that breaks after some of its rows is taken back, to be read again", async () => {
  const client = listing({ style: "cursor", count: 4, sizes: [4], delays: [0] });
  async function fetch(call) {
    const answer = await client.fetch(call);
    answer.decoded.batches = function* () {
      yield items(1, 2);
      throw new Undecodable("cut short");
    };
    return answer;
  }
  const visitor = { take: vi.fn(), reached: vi.fn(), torn: vi.fn() };
  const pages = pagesOf(CALL, STYLES.cursor);
  const { signal } = new AbortController();
  const walk = new Walk({ ...client, fetch }, pages, startOf(pages), visitor, { pace: { pause: signal, stop: signal } });
  expect(await walk.run()).toEqual({ kind: "again", reason: "A page broke off (cut short)" });
  expect([visitor.take, visitor.reached, visitor.torn].map(({ mock }) => mock.calls.length)).toEqual([1, 0, 1]);
  expect(client.held.size).toBe(0);
});

test("a run that pauses at every page loads what an unbroken one does", async () => {
  const paged = (rows, { cursor = 0 }) => ({
    data: rows.slice(+cursor, +cursor + 2),
    next: +cursor + 2 < rows.length ? +cursor + 2 : null,
  });
  const { api, loader } = await loaderWith(({ path, query }) => {
    const project = +path.split("/")[2];
    return paged(project ? items(project * 10, project * 10 + 4) : [1, 2, 1, 3, 2].map((id) => ({ id })), query);
  });
  const router = perProject.partitionRouter;
  const partitionRouter = { ...router, parent: { ...router.parent, pagination: byCursor } };
  const document = manifest(api, { ...perProject, partitionRouter, pagination: byCursor, uniqueKeys: undefined });
  for (const tuning of [{ checkpointMs: 0 }, {}]) {
    expect((await loader.completes(document, {}, { tuning })).in).toBe(15);
    expect(await loader.ids()).toEqual([...range(10, 14), ...range(20, 24), ...range(30, 34)]);
    expect(api.requests.splice(0)).toHaveLength(12);
  }
});
