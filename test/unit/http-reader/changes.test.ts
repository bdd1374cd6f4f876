import { describe, expect, test } from "vitest";
import { setState } from "../../../shared/runs/state.ts";
import { byCursor, day, items, manifest, minutes, node, perProject, range } from "../../support/documents.ts";
import { loaderWith, pin } from "../../support/run.ts";
import { reply } from "../../support/sandbox.ts";

const changedSince = { strategy: "cursor", cursorPath: ["updated"], request: { into: "query", startName: "since" } };
const since = (rows, { query }) => rows.filter((row) => !query.since || new Date(row.updated) >= new Date(query.since));
const at = (id, time) => ({ id, updated: `2026-03-01T${time}:00Z` });
const sent = (api, name = "since") => api.requests.splice(0).map(({ query }) => query[name]);
const onePerPage = (rows, { query: { cursor = 0 } }) => ({
  data: rows.slice(+cursor, +cursor + 1),
  next: +cursor + 1 < rows.length ? +cursor + 1 : null,
});

describe("changed since", () => {
  test("the mark is the greatest value, less the lookback, and stays put after a failure half way", async () => {
    const rows = [at(1, "10:00"), at(2, "12:00"), at(3, "11:00")];
    let broken;
    const { api, loader } = await loaderWith((request) =>
      broken && request.query.cursor === broken ? reply(403, {}) : onePerPage(since(rows, request), request),
    );
    const document = manifest(api, { incremental: { ...changedSince, lookback: "PT30M" }, pagination: byCursor });
    await loader.completes(document);
    expect(sent(api)).toEqual([undefined, undefined, undefined]);
    rows.push(at(4, "15:00"), at(5, "13:00"));
    broken = "2";
    await loader.fails(document);
    broken = undefined;
    await loader.completes(document);
    expect(new Set(sent(api))).toEqual(new Set(["2026-03-01T11:30:00Z"]));
    expect(await loader.ids()).toEqual(range(1, 5));
    expect(await loader.state()).toEqual({ cursor: "2026-03-01T15:00:00.000Z" });
  });

  test("StartDate starts it, an earlier one starts it again, and a state can be set", async () => {
    const { api, loader } = await loaderWith(() => ({ data: [at(1, "12:00")] }));
    const document = manifest(api, { incremental: changedSince });
    for (const StartDate of ["2026-02-01", "2026-02-01", "2026-01-01"]) await loader.completes(document, { StartDate });
    const pinned = await pin(loader.platform, document);
    await expect(setState(loader.platform, pinned, "items", { cursor: "soon" })).rejects.toThrow(/takes the form \{"cursor"/);
    await setState(loader.platform, pinned, "items", { cursor: "2025-06-01" });
    await loader.completes(document);
    expect(sent(api)).toEqual(["2026-02-01T00:00:00Z", "2026-03-01T11:55:00Z", "2026-01-01T00:00:00Z", "2025-05-31T23:55:00Z"]);
  });

  test("whole numbers keep their digits and take no lookback", async () => {
    const { api, loader } = await loaderWith(() => '{"data":[{"id":9007199254740993},{"id":9}]}');
    const document = manifest(api, { incremental: { ...changedSince, cursorPath: ["id"] } });
    await loader.completes(document, { StartDate: day(-1) });
    await loader.completes(document, { StartDate: day(-1) });
    expect(sent(api)).toEqual([undefined, "9007199254740993"]);
  });

  test("epoch cursors are times, and reach a template", async () => {
    const { api, loader } = await loaderWith(() => ({ data: [{ id: 1, updated: 1_700_000_000 }] }));
    const request = { path: "/items", queryParameters: { since: '{{ cursor.start | date: "x" }}' } };
    const document = manifest(api, { request, incremental: { strategy: "cursor", cursorPath: ["updated"], cursorFormat: "X" } });
    await loader.completes(document);
    await loader.completes(document);
    expect(sent(api)).toEqual([undefined, "1699999700000"]);
  });

  test("a wrong cursorPath is warned of", async () => {
    const { api, loader } = await loaderWith(() => ({ data: items(1, 2) }));
    expect((await loader.completes(manifest(api, { incremental: changedSince }))).warnings.join()).toMatch(/cursorPath/);
  });

  test("clientSide with order: desc stops at the first older row, and keeps rows with no cursor", async () => {
    const rows = [at(3, "12:00"), at(2, "11:00"), at(1, "10:00")];
    const { api, loader } = await loaderWith((request) => onePerPage(rows, request));
    const incremental = { strategy: "cursor", cursorPath: ["updated"], clientSide: true, order: "desc" };
    await loader.completes(manifest(api, { incremental, pagination: byCursor }));
    rows.unshift({ id: 5, updated: null }, at(4, "13:00"));
    const run = await loader.completes(manifest(api, { incremental, pagination: byCursor }));
    expect([run.in, run.filtered, run.nodes[0].requests]).toEqual([4, 1, 4]);
    expect(await loader.ids()).toEqual(range(1, 5));
  });

  test("each partition has its own mark, and an ignored one keeps its", async () => {
    const children = { 1: [at(10, "10:00")], 2: [at(20, "20:00")] };
    const { api, loader } = await loaderWith((request) => {
      if (request.path === "/projects") return { data: items(1, 2) };
      const rows = children[request.path.split("/")[2]];
      return rows ? { data: since(rows, request) } : reply(404, {});
    });
    const errorHandler = { responseFilters: [{ httpCodes: [404], action: "IGNORE" }] };
    const document = manifest(api, { ...perProject, incremental: changedSince, errorHandler });
    await loader.completes(document);
    children[1].push(at(11, "11:00"));
    delete children[2];
    await loader.completes(document);
    expect(await loader.ids()).toEqual([10, 11, 20]);
    const partitions = { 1: { cursor: "2026-03-01T11:00:00.000Z" }, 2: { cursor: "2026-03-01T20:00:00.000Z" } };
    expect(await loader.state()).toEqual({ partitions });
  });

  test("append loads each record once, twins and late ones too", async () => {
    const rows = [at(1, "10:00"), at(2, "12:00")];
    const { api, loader } = await loaderWith((request) => ({ data: since(rows, request) }));
    const document = manifest(api, { uniqueKeys: undefined, incremental: changedSince, write: { mode: "append" } });
    await loader.completes(document);
    rows.push(at(2, "12:00"), at(3, "11:58"), at(4, "12:01"));
    await loader.completes(document);
    await loader.completes(document);
    expect(await loader.ids()).toEqual([1, 2, 2, 3, 4]);
  });

  test("a cap splits the time, even on a first run", async () => {
    const rows = range(10, 21).map((hour) => at(hour, `${hour}:00`));
    const { api, loader } = await loaderWith((request) => ({
      data: since(rows, request)
        .filter(({ updated }) => updated <= request.query.until)
        .slice(0, 4),
    }));
    const incremental = { ...changedSince, request: { ...changedSince.request, endName: "until" } };
    const pagination = { ...byCursor, cap: { records: 4, then: "splitWindow" } };
    await loader.completes(manifest(api, { uniqueKeys: undefined, write: { mode: "append" }, incremental, pagination }));
    expect(await loader.ids()).toEqual(range(10, 21));
    expect((await loader.state()).cursor).toBe("2026-03-01T21:00:00.000Z");
  });

  test("a full refresh reads from StartDate each time, and takes no backfill that it would remove", async () => {
    const rows = [at(1, "10:00"), at(2, "12:00")];
    const { api, loader } = await loaderWith((request) => ({ data: since(rows, request) }));
    const document = manifest(api, { incremental: changedSince, isFullRefresh: true });
    const start = { StartDate: "2026-02-01" };
    await loader.completes(document, start);
    rows.pop();
    await loader.completes(document, start);
    expect(await loader.ids()).toEqual([1]);
    const run = await loader.fails(document, start, { backfill: { from: "2026-01-01", to: "2026-01-31" } });
    expect(run.errors[0].message).toMatch(/Move StartDate back/);
  });

  test("a backfill loads its days and leaves no mark", async () => {
    const rows = range(1, 5).map((id) => ({ id, updated: `2026-03-0${id}T23:59:59.5Z` }));
    const { api, loader } = await loaderWith((request) => ({ data: since(rows, request) }));
    await loader.completes(
      manifest(api, { incremental: changedSince }),
      {},
      { backfill: { from: "2026-03-02", to: "2026-03-03" } },
    );
    expect(await loader.ids()).toEqual([2, 3]);
    expect(await loader.state()).toBeFalsy();
  });
});

describe("a change feed", () => {
  const feed = { strategy: "token", tokenPath: ["delta"], inject: { into: "query", name: "delta" } };
  const deletes = { when: { path: ["removed"], operator: "isNotNull" } };
  const resync = { responseFilters: [{ httpCodes: [410], action: "RESYNC" }] };

  test("keeps its token after a failure half way, and a later entry is an update", async () => {
    let last: unknown = reply(403, {});
    const { api, loader } = await loaderWith(({ query }) => {
      if (!query.delta) return { data: items(1, 2), delta: "t1" };
      return query.cursor ? last : { data: [{ id: 1, name: "a" }], next: "c" };
    });
    const document = manifest(api, { incremental: feed, pagination: byCursor });
    await loader.completes(document);
    await loader.fails(document);
    expect((await loader.state()).token).toBe("t1");
    last = { data: [{ id: 1, name: "b" }], delta: "t2" };
    const run = await loader.completes(document);
    expect([run.duplicates, run.deadLetters, (await loader.state()).token]).toEqual([1, 0, "t2"]);
    expect(await loader.query("select name from acme.items order by id")).toEqual([["b"], ["n2"]]);
  });

  test("takes a link as its token", async () => {
    const { api, loader } = await loaderWith(() => ({ data: [], delta: `${api.url}/delta?t=a%2Bb` }));
    const document = manifest(api, { incremental: { ...feed, inject: { into: "path" } } });
    await loader.completes(document);
    await loader.completes(document);
    expect(api.requests.map(({ raw }) => raw)).toEqual(["/items", "/delta?t=a%2Bb"]);
  });

  test.each([
    ["removes what is gone, if the node mirrors deletes", deletes, [2, 3]],
    ["removes nothing otherwise", undefined, [1, 2, 3]],
  ])("RESYNC starts afresh, and %s", async (_, ownDeletes, ids) => {
    let rows = items(1, 2);
    const { api, loader } = await loaderWith(({ query }) =>
      query.delta ? reply(410, {}) : { data: rows, delta: `t${rows[0].id}` },
    );
    const document = manifest(api, { incremental: feed, deletes: ownDeletes, errorHandler: resync });
    await loader.completes(document);
    rows = items(2, 3);
    await loader.completes(document);
    expect([await loader.ids(), (await loader.state()).token]).toEqual([ids, "t2"]);
  });

  test("RESYNC without end fails", async () => {
    const { api, loader } = await loaderWith(() => reply(410, {}));
    await loader.fails(manifest(api, { incremental: feed, errorHandler: resync }));
    expect(api.requests).toHaveLength(4);
  });

  test("a bootstrap lists everything after the token is taken, until it has worked, and again when the token is old", async () => {
    let listing: unknown = reply(403, {});
    const { api, loader } = await loaderWith(({ path, query }) =>
      path === "/all" ? listing : { data: query.delta ? items(9, 9) : [], delta: "t" },
    );
    const incremental = { ...feed, bootstrap: { node: "all", ifOlderThan: "P30D" } };
    const document = manifest(
      api,
      {},
      { nodes: { items: node({ incremental, deletes }), all: node({ request: { path: "/all" } }) } },
    );
    await loader.fails(document);
    listing = { data: items(1, 3) };
    await loader.completes(document);
    await loader.completes(document);
    expect(api.requests.map(({ raw }) => raw)).toEqual(["/items", "/all", "/items", "/all", "/items?delta=t"]);
    expect(await loader.ids()).toEqual([1, 2, 3, 9]);
    await setState(loader.platform, await pin(loader.platform, document), "items", { token: "t", tokenAt: day(-31) });
    await loader.completes(document);
    expect(await loader.ids()).toEqual([1, 2, 3]);
  });
});

describe("deletes", () => {
  test("from a node of their own, with its own key path and mark, all or nothing with the rows", async () => {
    const rows = range(1, 3).map((id) => at(id, "10:00"));
    let gone: unknown = { data: [] };
    const { api, loader } = await loaderWith((request) => (request.path === "/gone" ? gone : { data: since(rows, request) }));
    const trash = node({
      request: { path: "/gone" },
      fields: { id: { type: "integer", dataPath: "object.id" } },
      recordFilter: { path: ["kind"], operator: "equals", value: "item" },
      incremental: { ...changedSince, cursorPath: ["at"] },
    });
    const document = manifest(
      api,
      {},
      { nodes: { items: node({ incremental: changedSince, deletes: { node: "trash" } }), trash } },
    );
    await loader.completes(document);
    gone = reply(403, {});
    await loader.fails(document);
    gone = {
      data: [1, 2].map((id) => ({ id: 3, object: { id }, kind: id === 2 ? "item" : "user", at: "2026-03-02T00:00:00Z" })),
    };
    const run = await loader.completes(document);
    expect([await loader.ids(), run.nodes.length, run.deadLetters]).toEqual([[1, 3], 1, 0]);
    expect((await loader.state()).related).toEqual({ trash: { cursor: "2026-03-02T00:00:00.000Z" } });
  });

  test("a sweep comes when it is due, and removes nothing unless it is whole", async () => {
    const rows = range(1, 3).map((id) => at(id, `1${id}:00`));
    let isBroken = false;
    const { api, loader } = await loaderWith((request) =>
      isBroken && request.query.cursor ? reply(403, {}) : onePerPage(since(rows, request), request),
    );
    const document = manifest(api, { incremental: changedSince, pagination: byCursor, deletes: { sweepEvery: "P7D" } });
    await loader.completes(document);
    rows.shift();
    await loader.completes(document);
    await setState(loader.platform, await pin(loader.platform, document), "items", {
      ...(await loader.state()),
      sweptAt: day(-8),
    });
    isBroken = true;
    await loader.fails(document);
    expect(await loader.ids()).toEqual([1, 2, 3]);
    isBroken = false;
    await loader.completes(document);
    expect(await loader.ids()).toEqual([2, 3]);
    expect((await loader.state()).sweptAt > minutes(-1)).toBe(true);
  });

  test.each([
    ["is a column", { updated: { type: "datetime" } }],
    ["is none", {}],
  ])("a sweep keeps backfilled rows from before StartDate, when the cursor %s", async (_, column) => {
    const rows = [{ id: 1, updated: "2026-01-01T00:00:00Z" }, at(2, "10:00"), at(3, "10:00")];
    const { api, loader } = await loaderWith((request) => ({ data: since(rows, request) }));
    const fields = { id: { type: "integer" }, ...column };
    const document = manifest(api, { fields, incremental: changedSince, deletes: { sweepEvery: "PT0S" } });
    const start = { StartDate: "2026-02-01" };
    await loader.completes(document, start, { backfill: { from: "2026-01-01", to: "2026-01-01" } });
    await loader.completes(document, start);
    rows.pop();
    await loader.completes(document, start);
    expect(await loader.ids()).toEqual([1, 2]);
  });

  test("soft deletes keep the row", async () => {
    const rows = items(1, 3);
    const { api, loader } = await loaderWith(() => ({ data: rows }));
    const deletes = { when: { path: ["name"], operator: "equals", value: "gone" }, sweepEvery: "PT0S", mode: "soft" };
    await loader.completes(manifest(api, { deletes }));
    rows.splice(1, 2, { id: 2, name: "gone" });
    await loader.completes(manifest(api, { deletes }));
    expect(await loader.query("select name, _deleted_at is not null from acme.items order by id")).toEqual([
      ["n1", false],
      ["n2", true],
      ["n3", true],
    ]);
  });
});

test("a feed that is appended and gives no token fails, as each run would add its rows again", async () => {
  const { api, loader } = await loaderWith(() => ({ data: items(1, 2), sync: "t1" }));
  const incremental = { strategy: "token", tokenPath: ["snyc"], inject: { into: "query", name: "token" } };
  const { errors } = await loader.fails(manifest(api, { incremental, uniqueKeys: undefined, write: { mode: "append" } }));
  expect(errors[0].message).toMatch(/No page has a token at snyc.*same rows/);
});
