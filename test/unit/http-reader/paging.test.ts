import { describe, expect, test } from "vitest";
import { byCursor, items, manifest, node, range } from "../../support/documents.ts";
import { loaderWith } from "../../support/run.ts";
import { reply } from "../../support/sandbox.ts";

const byOffset = { type: "offset", offsetParam: "offset", pageSize: 10 };
const byPage = { type: "page", pageParam: "page" };
const counted = { ...byOffset, totalPath: ["total"] };
const keyless = { uniqueKeys: undefined };
const ignoring = (...httpCodes) => ({ responseFilters: [{ httpCodes, action: "IGNORE" }] });
const pageOf = (rows, { offset }, size = 10) => ({ total: rows.length, data: rows.slice(+offset, +offset + size) });

describe("the end of offset and page paging", () => {
  const full = [items(1, 10), items(11, 20)];
  const short = [items(1, 10), items(11, 13)];

  test.each([
    ["an empty page", full, () => ({ data: [] }), 3],
    ["an empty object", full, () => ({}), 3],
    ["a 404, twice", full, () => reply(404, {}), 4],
    ["a 416, twice", full, () => reply(416, {}), 4],
    ["a 400 after a short page", short, () => reply(400, {}), 4],
    ["an absent recordPath after a short page", short, () => ({ message: "no more" }), 3],
    ["the short page again", short, () => ({ data: short[1] }), 4],
  ])("is %s", async (_, pages, beyond, requests) => {
    const { api, loader } = await loaderWith(({ query }) => (query.page > 2 ? beyond() : { data: pages[query.page - 1] }));
    await loader.completes(manifest(api, { ...keyless, pagination: byPage, errorHandler: ignoring(400, 404) }));
    expect(await loader.ids()).toEqual(range(1, pages.flat().length));
    expect(api.requests).toHaveLength(requests);
  });

  test.each([
    ["a 400 after a full page", full, () => reply(400, { error: "too deep" }), /400.*too deep/s],
    ["an absent recordPath after a full page", full, () => ({ message: "quota" }), /keys there are: message/],
    ["a full page again", full, () => ({ data: full[1] }), /pageParam.*totalPath.*stopCondition.*stopOn/],
    ["the first page again after a short one", short, () => ({ data: short[0] }), /same records/],
    ["an ignored status", full, () => reply(403, {}), /IGNORE applies only to a first page/],
  ])("is not %s", async (_, pages, beyond, message) => {
    const { api, loader } = await loaderWith(({ query }) => (query.page > 2 ? beyond() : { data: pages[query.page - 1] }));
    const run = await loader.fails(manifest(api, { pagination: byPage, errorHandler: ignoring(403) }));
    expect(run.errors[0].message).toMatch(message);
  });

  test("is not a 404 that a second try takes back", async () => {
    const { api, loader } = await loaderWith(({ query }) =>
      api.requests.length === 2 ? reply(404, {}) : { data: full[query.page - 1] ?? [] },
    );
    await loader.completes(manifest(api, { pagination: byPage }));
    expect(await loader.ids()).toEqual(range(1, 20));
  });

  test("is a page under pageSize with stopOn: shortPage, and startPage may be 0", async () => {
    const { api, loader } = await loaderWith(({ query }) => ({ data: short[query.page] }));
    await loader.completes(manifest(api, { pagination: { ...byPage, startPage: 0, pageSize: 10, stopOn: "shortPage" } }));
    expect(api.requests.map(({ raw }) => raw)).toEqual(["/items?page=0", "/items?page=1"]);
  });

  test("a 404 for the first page is a failure", async () => {
    const { api, loader } = await loaderWith(() => reply(404, {}));
    await loader.fails(manifest(api, { pagination: byPage }));
  });

  test("pages that end alike are not taken for one another", async () => {
    const pages = range(1, 4).map((id) => [{ id: 0 }, { id }, { id: 0 }]);
    const { api, loader } = await loaderWith(({ query }) => ({ data: pages[query.page - 1] ?? [] }));
    expect((await loader.completes(manifest(api, { ...keyless, pagination: byPage }))).out).toBe(12);
  });

  test("a blank page removes no rows", async () => {
    let second: unknown = { data: items(11, 20) };
    const { api, loader } = await loaderWith(({ query }) => [{ data: full[0] }, second][query.page - 1] ?? { data: [] });
    const document = manifest(api, { isFullRefresh: true, pagination: byPage });
    await loader.completes(document);
    second = reply(200, "");
    await loader.completes(document);
    expect(await loader.ids()).toEqual(range(1, 20));
    second = reply(204);
    await loader.completes(document);
    expect(await loader.ids()).toEqual(range(1, 10));
  });
});

test("pages too large to hold are streamed, and still page and feed children", async () => {
  const name = "x".repeat(9000);
  const { api, loader } = await loaderWith(({ path, query }) => {
    if (path !== "/items") return { data: [{ id: path.slice(1) }] };
    const first = +(query.after ?? 0) + 1;
    return { data: range(first, Math.min(first + 1999, 2500)).map((id) => ({ id, name, group: id % 3 })) };
  });
  const pagination = { type: "cursor", cursorParam: "after", cursor: { from: "lastRecord", path: ["id"] } };
  const partitionRouter = { type: "substream", parent: { node: "items", key: "group" }, partitionField: "group" };
  const nodes = {
    items: node({ pagination, fields: { id: { type: "integer" } } }),
    groups: node({ partitionRouter, request: { path: "/{{ stream_slice.group }}" } }),
  };
  await loader.completes(manifest(api, {}, { nodes }));
  expect([await loader.ids(), await loader.ids("acme.groups")]).toEqual([range(1, 2500), [0, 1, 2]]);
});

describe("with a total", () => {
  test.each([
    ["offset", counted, (query) => query],
    ["page", { ...byPage, totalPath: ["total"] }, ({ page }) => ({ offset: (page - 1) * 10 })],
  ])("%s pages are fetched side by side, each once", async (_, pagination, place) => {
    let [open, most] = [0, 0];
    const { api, loader } = await loaderWith(async ({ query }) => {
      most = Math.max(most, ++open);
      await new Promise((done) => setTimeout(done, 20));
      open--;
      return pageOf(items(1, 195), place(query));
    });
    await loader.completes(manifest(api, { ...keyless, pagination }, { concurrency: 4 }));
    expect(await loader.ids()).toEqual(range(1, 195));
    expect([api.requests.length, most]).toEqual([20, 4]);
  });

  test("an API that ignores the offset fails, though the rows add up", async () => {
    const { api, loader } = await loaderWith(() => ({ total: 20, data: items(1, 10) }));
    expect((await loader.fails(manifest(api, { pagination: counted }))).errors[0].message).toMatch(/offsetParam/);
  });

  test("a total that is too low ends nothing", async () => {
    const { api, loader } = await loaderWith(({ query }) => ({ ...pageOf(items(1, 25), query), total: 3 }));
    await loader.completes(manifest(api, { pagination: counted }));
    expect(await loader.ids()).toEqual(range(1, 25));
  });

  test("a cursor that ends short of it fails", async () => {
    const { api, loader } = await loaderWith(() => ({ total: "7", data: items(1, 3) }));
    const run = await loader.fails(manifest(api, { pagination: { ...byCursor, totalPath: ["total"] } }));
    expect(run.errors[0].message).toMatch(/after 3.*7 in all/);
  });

  test("a row deleted during the read has it read again", async () => {
    const rows = items(1, 35);
    const { api, loader } = await loaderWith(({ query }) => {
      if (api.requests.length === 2) rows.shift();
      return pageOf(rows, query);
    });
    const run = await loader.completes(manifest(api, { ...keyless, pagination: counted }));
    expect(await loader.ids()).toEqual(range(2, 35));
    expect(run.in).toBe(34);
  });

  test("a total that keeps falling fails", async () => {
    const rows = items(1, 500);
    const { api, loader } = await loaderWith(({ query }) => rows.shift() && pageOf(rows, query, 200));
    expect((await loader.fails(manifest(api, { pagination: counted }))).errors[0].message).toMatch(/total fell/);
  });

  test("a row added at the front, between pages that were read out of order, hides no other", async () => {
    const rows = items(1, 40);
    const { api, loader } = await loaderWith(async ({ query }) => {
      if (query.offset === "10") {
        await new Promise((done) => setTimeout(done, 100));
        rows.unshift({ id: 0, name: "new" });
      }
      return pageOf(rows, query);
    });
    await loader.completes(manifest(api, { pagination: counted }));
    expect(await loader.ids()).toEqual(range(1, 40));
  });

  test.each([
    ["at the front has it read again", (rows) => rows.unshift({ id: 0 }), range(0, 40)],
    ["at the end does not", (rows) => rows.push({ id: 41 }), range(1, 41)],
  ])("without keys, nothing is doubled: a row added %s", async (_, add, ids) => {
    const rows = items(1, 40);
    const { api, loader } = await loaderWith(({ query }) => {
      if (query.offset === "10" && rows.length === 40) add(rows);
      return pageOf(rows, query);
    });
    await loader.completes(manifest(api, { ...keyless, pagination: counted }));
    expect(await loader.ids()).toEqual(ids);
  });

  test("a page that fails while others are ahead fails the node", async () => {
    const { api, loader } = await loaderWith(({ query }) => (query.offset >= 30 ? reply(403, {}) : pageOf(items(1, 200), query)));
    expect((await loader.fails(manifest(api, { pagination: counted }))).errors[0].message).toMatch(/offset=30.*403/);
  });
});

describe("cursors", () => {
  test("a long cycle is caught, even with a pause at every page", async () => {
    const { api, loader } = await loaderWith(({ query }) => {
      const at = +(query.cursor ?? 0);
      return { data: [], next: at < 12 ? at + 1 : 4 };
    });
    const run = await loader.fails(manifest(api, { pagination: byCursor }), {}, { tuning: { checkpointMs: 0 } });
    expect(run.errors[0].message).toMatch(/already followed.*stopCondition/);
    expect(api.requests.length).toBeLessThan(40);
  });

  test("fresh cursors over the same page fail", async () => {
    const { api, loader } = await loaderWith(() => ({ data: items(1, 2), next: `c${api.requests.length}` }));
    expect((await loader.fails(manifest(api, { pagination: byCursor }))).errors[0].message).toMatch(/same records/);
  });

  test("a cursor keeps its type and its digits in a body", async () => {
    const { api, loader } = await loaderWith(({ text }) =>
      text.includes("after") ? { data: items(2, 2), next: [] } : '{"data":[{"id":1}],"next":[9007199254740993,"x"]}',
    );
    const pagination = { type: "cursor", cursor: byCursor.cursor, inject: { into: "body", name: "after" } };
    await loader.completes(manifest(api, { request: { method: "POST", path: "/items", body: {} }, pagination }));
    expect(api.requests.map(({ text }) => text)).toEqual(["{}", '{"after":[9007199254740993,"x"]}']);
  });

  test("a cursor goes from one header to another", async () => {
    const { api, loader } = await loaderWith(({ headers }) =>
      headers["x-after"] === "0" ? { data: items(2, 2) } : reply(200, { data: items(1, 1) }, { "x-next": "0" }),
    );
    const pagination = {
      type: "cursor",
      cursor: { from: "header", header: "X-Next" },
      inject: { into: "header", name: "X-After" },
    };
    await loader.completes(manifest(api, { pagination }));
    expect(await loader.ids()).toEqual([1, 2]);
  });

  test("a scroll's token may repeat", async () => {
    const { api, loader } = await loaderWith(() => ({ data: items(api.requests.length, 3).slice(0, 1), next: "scroll" }));
    await loader.completes(manifest(api, { pagination: { ...byCursor, stopOn: "emptyPage" } }));
    expect(await loader.ids()).toEqual([1, 2, 3]);
  });

  test.each([
    ["is started again when an answer is lost", 502, 9],
    ["goes on after a refusal", 429, 6],
  ])("a scroll %s", async (_, status, requests) => {
    let position = 0;
    const { api, loader } = await loaderWith(({ query }) => {
      const fails = api.requests.length === 3;
      if (!fails || status !== 429) position = query.cursor ? position + 1 : 1;
      return fails ? reply(status, {}) : { data: items(position, 4).slice(0, 1), next: "scroll" };
    });
    const errorHandler = { backoff: { type: "constant", delayMs: 1 } };
    await loader.completes(manifest(api, { ...keyless, errorHandler, pagination: { ...byCursor, stopOn: "emptyPage" } }));
    expect([await loader.ids(), api.requests.length]).toEqual([range(1, 4), requests]);
  });

  test("keyset paging gives page.value, and a failure half way is made good by the next run", async () => {
    let broken = "id gt 20";
    const { api, loader } = await loaderWith(({ query }) =>
      query.filter === broken ? reply(403, {}) : { data: items(+query.filter.slice(6) + 1, 25).slice(0, 10) },
    );
    const request = { path: "/items", queryParameters: { filter: 'id gt {{ page.value | default: "0" }}' } };
    const document = manifest(api, { request, pagination: { type: "cursor", cursor: { from: "lastRecord", path: ["id"] } } });
    await loader.fails(document);
    broken = "";
    await loader.completes(document);
    expect(await loader.ids()).toEqual(range(1, 25));
  });

  test("a last record without the key fails", async () => {
    const { api, loader } = await loaderWith(() => ({ data: items(1, 3) }));
    const run = await loader.fails(manifest(api, { pagination: { ...byCursor, cursor: { from: "lastRecord", path: ["uid"] } } }));
    expect(run.errors[0].message).toMatch(/no uid/);
  });
});

test.each([
  ["odata", "/items?skip=2", (first) => ({ "@odata.nextLink": first ? "items?skip=2" : undefined })],
  ["jsonApi", "/items?page[number]=2", (first) => ({ links: { next: first ? "/items?page[number]=2" : null } })],
  ["drf", "/items?page=2", (first) => ({ count: 4, next: first ? "?page=2" : null })],
  ["stripe", "/items?starting_after=2", (first) => ({ has_more: first })],
  ["spring", "/items?page=1", (first) => ({ totalElements: 4, last: !first })],
])("the %s preset, through a failure on its second page", async (preset, second, envelope) => {
  let isBroken = true;
  const { api, loader } = await loaderWith(({ raw }) => {
    if (raw !== second) return { data: items(1, 2), ...envelope(true) };
    return isBroken ? reply(403, {}) : { data: items(3, 4), ...envelope(false) };
  });
  await loader.fails(manifest(api, { pagination: { preset } }));
  isBroken = false;
  await loader.completes(manifest(api, { pagination: { preset } }));
  expect(await loader.ids()).toEqual(range(1, 4));
  expect(api.requests).toHaveLength(4);
});

describe("a run that was stopped", () => {
  async function stopThenRun(change) {
    const rows = items(1, 100);
    const stop = new AbortController();
    const { api, loader } = await loaderWith(({ query }) => {
      if (query.offset === "50") stop.abort();
      return pageOf(rows, query);
    });
    const document = manifest(api, { ...keyless, pagination: byOffset });
    await loader.ends("Cancelled", document, {}, { signal: stop.signal });
    api.requests.length = 0;
    change(rows);
    await loader.completes(document);
    expect(await loader.ids()).toEqual(rows.map(({ id }) => id));
    return api.requests.map(({ query }) => +query.offset);
  }

  test("goes on where it was", async () => {
    expect(Math.min(...(await stopThenRun(() => {})))).toBeGreaterThan(20);
  });

  test("starts again if the rows have shifted", async () => {
    expect(await stopThenRun((rows) => rows.shift())).toContain(0);
  });
});
