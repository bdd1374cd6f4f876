import { describe, expect, test } from "vitest";
import { sample } from "../../../shared/runs/sample.ts";
import { day, items, manifest, node, perProject, range } from "../../support/documents.ts";
import { loaderWith, pin } from "../../support/run.ts";
import { reply } from "../../support/sandbox.ts";

const keyless = { uniqueKeys: undefined };
const ignore404 = { responseFilters: [{ httpCodes: [404], action: "IGNORE" }] };
const changedSince = { strategy: "cursor", cursorPath: ["updated"], request: { into: "query", startName: "since" } };
const paths = (api) =>
  api.requests
    .splice(0)
    .map(({ raw }) => decodeURIComponent(raw))
    .sort();
const keyIn = (path) => +path.split("/")[2];
const router = (parent, more = {}) => ({
  type: "substream",
  parent: { key: "id", ...parent },
  partitionField: "parent",
  ...more,
});
const under = (name, extra = {}, parent = {}) =>
  node({ partitionRouter: router({ node: name, ...parent }), request: { path: `/${name}/{{ stream_slice.parent }}` }, ...extra });
const top = (name, extra = {}) => node({ request: { path: `/${name}` }, ...extra });
const tree = ({ path }) => ({ data: items((keyIn(path) || 0) * 10 + 1, (keyIn(path) || 0) * 10 + 2) });

describe("accounts", () => {
  const parameters = { Ids: { requiredType: "string" } };

  test("are parsed, and a node that does not use them is read once", async () => {
    const { api, loader } = await loaderWith(() => ({ data: [] }));
    const accounts = { from: "{{ parameters.Ids }}", parse: { split: "\\s*\\|", strip: "-", prefix: "act_" } };
    const nodes = { users: top("users"), items: node({ request: { path: "/{{ account.id }}" } }) };
    await loader.completes(manifest(api, {}, { parameters, accounts, nodes }), { Ids: "1-2 | 12|| 3 |act_3" });
    expect(paths(api)).toEqual(["/act_12", "/act_3", "/users"]);
  });

  test("one shared parent feeds each account's children, and a child follows its parent's accounts", async () => {
    const { api, loader } = await loaderWith(() => ({ data: items(1, 1) }));
    const request = { path: "/orgs/{{ stream_slice.parent }}/{{ account.id }}" };
    const nodes = { orgs: top("orgs"), repos: under("orgs", { request }), items: under("repos") };
    await loader.completes(manifest(api, {}, { parameters, accounts: { from: "{{ parameters.Ids }}" }, nodes }), { Ids: "a,b" });
    expect(paths(api)).toEqual(["/orgs", "/orgs/1/a", "/orgs/1/b", "/repos/1", "/repos/1"]);
    expect(await loader.query("select _account from acme.items order by 1")).toEqual([["a"], ["b"]]);
  });

  test("an empty list fails, and removes nothing", async () => {
    const { api, loader } = await loaderWith(() => ({ data: [] }));
    const document = manifest(
      api,
      { request: { path: "/{{ account.id }}" } },
      { parameters, accounts: { from: "{{ parameters.Ids }}" } },
    );
    expect((await loader.fails(document, { Ids: " ;" })).errors[0].message).toMatch(/names no account/);
  });
});

describe("a list of parents", () => {
  test("a keyless child replaces all but an ignored partition, and nothing under an ignored list", async () => {
    let answers = {
      "/projects": { data: items(1, 3) },
      1: { data: items(10, 11) },
      2: { data: items(20, 20) },
      3: { data: items(30, 30) },
    };
    const { api, loader } = await loaderWith(({ path }) => answers[keyIn(path) || path] ?? reply(404, {}));
    const document = manifest(api, { ...perProject, ...keyless, errorHandler: ignore404 });
    await loader.completes(document);
    answers = { "/projects": { data: items(1, 2) }, 1: { data: items(11, 12) } };
    expect((await loader.completes(document)).nodes[0].ignored).toBe(1);
    expect(await loader.ids()).toEqual([11, 12, 20]);
    answers = {};
    await loader.completes(document);
    expect(await loader.ids()).toEqual([11, 12, 20]);
  });

  test("a parent without the key is warned of, and a key that none has fails", async () => {
    let data: object[] = [{ id: 1 }, { id: null }, { name: "x" }];
    const { api, loader } = await loaderWith((request) => (request.path === "/projects" ? { data } : tree(request)));
    expect((await loader.completes(manifest(api, perProject))).warnings.join()).toMatch(/no value at the key id/);
    expect(paths(api)).toEqual(["/projects", "/projects/1/items"]);
    data = [{ uid: 1 }];
    expect((await loader.fails(manifest(api, perProject))).errors[0].message).toMatch(/keys there are: uid/);
  });

  test("the windows of a run share one reading of it", async () => {
    const { api, loader } = await loaderWith((request) => (request.path === "/projects" ? { data: items(1, 2) } : { data: [] }));
    const incremental = { strategy: "day-by-day", request: { into: "query", startName: "day" } };
    await loader.completes(manifest(api, { ...perProject, incremental }), { StartDate: day(-4) });
    expect(api.requests).toHaveLength(1 + 2 * 5);
  });

  test("routers cross, and keys go in batches", async () => {
    const { api, loader } = await loaderWith(({ path }) => ({ data: path === "/orgs" ? items(1, 3) : [] }));
    const partitionRouter = [
      { type: "list", valuesFromParameter: "Regions", partitionField: "region" },
      router({ node: "orgs", batchSize: 2 }),
    ];
    const request = { path: "/{{ stream_slice.region }}", queryParameters: { id: "{{ stream_slice.parent }}" } };
    const nodes = { orgs: top("orgs"), items: node({ partitionRouter, request }) };
    await loader.completes(manifest(api, {}, { nodes, parameters: { Regions: { requiredType: "string" } } }), {
      Regions: "eu/1, us,us",
    });
    expect(paths(api)).toEqual(["/eu/1?id=1&id=2", "/eu/1?id=3", "/orgs", "/us?id=1&id=2", "/us?id=3"]);
  });
});

describe("a parent node", () => {
  const three = { orgs: top("orgs"), repos: under("orgs"), items: under("repos") };

  test("that is not chosen is read once for all its children, and has no table", async () => {
    const { api, loader } = await loaderWith(tree);
    const run = await loader.completes(
      manifest(api, {}, { nodes: { ...three, more: under("repos") } }),
      {},
      { selection: { items: {}, more: {} } },
    );
    expect([api.requests.length, run.in]).toEqual([1 + 2 + 4 + 4, 16]);
    await expect(loader.ids("acme.repos")).rejects.toThrow();
  });

  test("is read by its child in a run of that child alone, and in a sample", async () => {
    const { api, loader } = await loaderWith(tree);
    const document = manifest(api, {}, { nodes: three });
    expect((await loader.completes(document, {}, { nodes: ["items"] })).out).toBe(8);
    const [sampled] = await sample(loader.platform, await pin(loader.platform, document), { node: "items" });
    expect(sampled.rows).toHaveLength(8);
  });

  test("gives its descendants its own slice, and values from its transformed row", async () => {
    const { api, loader } = await loaderWith(tree);
    const orgs = top("orgs", {
      recordFilter: { path: ["id"], operator: "equals", value: 2 },
      transformations: [{ type: "mask", field: "name" }],
    });
    const repos = node({
      partitionRouter: router({ node: "orgs", carry: ["name"] }, { partitionField: "org" }),
      request: { path: "/orgs/{{ stream_slice.org }}" },
    });
    const transformations = [{ type: "add", field: "name", value: "{{ stream_slice.org }} {{ stream_slice.name }}" }];
    await loader.completes(manifest(api, {}, { nodes: { orgs, repos, items: under("repos", { transformations }) } }));
    expect(await loader.query("select distinct name from acme.items")).toEqual([["2 **"]]);
  });

  test("that fails half way holds back its children, and the next run loads them", async () => {
    let broken = "/orgs/2";
    const { api, loader } = await loaderWith((request) => (request.path === broken ? reply(403, {}) : tree(request)));
    const document = manifest(api, {}, { nodes: { ...three, items: under("repos", keyless) } });
    const run = await loader.ends("Partial", document);
    expect(run.errors.map((error) => error.node)).toEqual(["repos", "items"]);
    broken = "";
    await loader.completes(document);
    expect(await loader.ids()).toHaveLength(8);
  });

  test("that is ignored spares the rows of all its descendants", async () => {
    let missing = "";
    const { api, loader } = await loaderWith((request) => (request.path === missing ? reply(404, {}) : tree(request)));
    const nodes = {
      orgs: top("orgs", { errorHandler: ignore404 }),
      repos: under("orgs", keyless),
      items: under("repos", keyless),
    };
    await loader.completes(manifest(api, {}, { nodes }));
    missing = "/orgs";
    await loader.completes(manifest(api, {}, { nodes }));
    expect(await loader.ids()).toHaveLength(8);
  });

  test.each([{}, { batch: 1 }])("under two grandparents gives a keyless child its rows once (%o)", async (tuning) => {
    const { api, loader } = await loaderWith((request) =>
      request.path.startsWith("/orgs/") ? { data: items(7, 7) } : tree(request),
    );
    await loader.completes(manifest(api, {}, { nodes: { ...three, items: under("repos", keyless) } }), {}, { tuning });
    expect(await loader.ids()).toEqual([71, 72]);
  });

  test("does not fail for its child's wrong key", async () => {
    const { api, loader } = await loaderWith(tree);
    const run = await loader.ends(
      "Partial",
      manifest(api, {}, { nodes: { orgs: top("orgs"), items: under("orgs", {}, { key: "uid" }) } }),
    );
    expect(run.errors).toMatchObject([{ node: "items", message: expect.stringMatching(/uid/) }]);
  });

  test("feeds every window of a child, in a run and in a backfill", async () => {
    const { api, loader } = await loaderWith((request) => (request.query.day ? { data: [] } : tree(request)));
    const incremental = { strategy: "day-by-day", request: { into: "query", startName: "day" } };
    const document = manifest(api, {}, { nodes: { orgs: top("orgs"), items: under("orgs", { incremental }) } });
    await loader.completes(document, { StartDate: day(-2) }, { tuning: { roundWindows: 1 } });
    expect(paths(api)).toHaveLength(1 + 2 * 3);
    await loader.completes(document, {}, { backfill: { from: day(-9), to: day(-9) } });
    expect(paths(api)).toEqual(["/orgs", `/orgs/1?day=${day(-9)}`, `/orgs/2?day=${day(-9)}`]);
  });

  test("is read once for all the windows of a backfill, as are its own parents, and a gap in it spares every window", async () => {
    let isGone = false;
    const { api, loader } = await loaderWith(({ path, query }) => {
      if (query.day) return { data: [{ id: keyIn(path) }] };
      if (path === "/orgs") return { data: items(1, 2) };
      return isGone && keyIn(path) === 2 ? reply(404, {}) : { data: [{ id: keyIn(path) * 10 }] };
    });
    const incremental = { strategy: "day-by-day", request: { into: "query", startName: "day" } };
    const teams = under("orgs", { errorHandler: ignore404 });
    const document = manifest(
      api,
      {},
      { nodes: { orgs: top("orgs"), teams, items: under("teams", { incremental, ...keyless }) } },
    );
    const options = { backfill: { from: day(-60), to: day(-11) }, tuning: { roundWindows: 20 } };
    expect(await loader.completes(document, {}, options)).toMatchObject({ out: 100 });
    expect(paths(api).filter((path) => !path.includes("day="))).toEqual(["/orgs", "/orgs/1", "/orgs/2"]);
    isGone = true;
    expect(await loader.completes(document, {}, options)).toMatchObject({ out: 50 });
    expect(await loader.query("select count(*) from acme.items")).toEqual([[100]]);
  });
});

describe("an incremental parent", () => {
  async function changing(child, changedOnly) {
    const source = { orgs: [1, 2, 3].map((id) => ({ id, updated: `2026-03-0${id}T00:00:00Z` })), broken: "", extra: 0 };
    const { api, loader } = await loaderWith(({ path, query }) => {
      if (path === "/orgs") return { data: source.orgs.filter(({ updated }) => updated >= (query.since ?? "")) };
      return path === source.broken ? reply(403, {}) : { data: [{ id: keyIn(path) * 10 + source.extra }] };
    });
    const orgs = top("orgs", { incremental: { ...changedSince, lookback: "PT0S" } });
    return {
      api,
      loader,
      source,
      document: manifest(api, {}, { nodes: { orgs, items: under("orgs", child, { changedOnly }) } }),
    };
  }

  test("still feeds all its children, from one request", async () => {
    const { api, loader, document } = await changing({}, false);
    await loader.completes(document);
    paths(api);
    await loader.completes(document);
    expect(paths(api)).toEqual(["/orgs", "/orgs/1", "/orgs/2", "/orgs/3"]);
  });

  test("a changedOnly child that failed catches up from its own mark", async () => {
    const { api, loader, source, document } = await changing({}, true);
    await loader.completes(document);
    source.orgs[0].updated = "2026-03-04T00:00:00Z";
    source.orgs.push({ id: 4, updated: "2026-03-05T00:00:00Z" });
    source.broken = "/orgs/1";
    await loader.ends("Partial", document);
    source.broken = "";
    paths(api);
    await loader.completes(document);
    await loader.completes(document);
    expect(paths(api)).toEqual([
      ...["/orgs/1", "/orgs/3", "/orgs/4", "/orgs/4"],
      ...["/orgs?since=2026-03-03T00:00:00Z", "/orgs?since=2026-03-05T00:00:00Z"],
    ]);
  });

  test("a changedOnly child that is chosen later gets every parent", async () => {
    const { loader, document } = await changing({}, true);
    await loader.completes(document, {}, { selection: { orgs: {} } });
    await loader.completes(document);
    expect(await loader.ids()).toEqual([10, 20, 30]);
  });

  test("read only for a child, it keeps no mark, so that it is whole once it is chosen", async () => {
    const { loader, document } = await changing({}, true);
    await loader.completes(document, {}, { selection: { items: {} } });
    await loader.completes(document);
    expect(await loader.ids("acme.orgs")).toEqual([1, 2, 3]);
  });

  test("a keyless changedOnly child replaces only the partitions that it read", async () => {
    const { loader, source, document } = await changing(keyless, true);
    await loader.completes(document);
    source.extra = 1;
    await loader.completes(document);
    expect(await loader.ids()).toEqual([10, 20, 31]);
  });

  test.each([
    [false, [1, 2]],
    [true, [2]],
  ])("read by date, with changedOnly %s", async (changedOnly, fed) => {
    const orgs = [
      { id: 1, day: day(-9) },
      { id: 2, day: day(0) },
    ];
    const { api, loader } = await loaderWith(({ path, query }) => ({
      data: path === "/orgs" ? orgs.filter((org) => org.day >= query.from) : [],
    }));
    const incremental = { strategy: "range", request: { into: "query", startName: "from" } };
    const document = manifest(
      api,
      {},
      { nodes: { orgs: top("orgs", { incremental }), items: under("orgs", {}, { changedOnly }) } },
    );
    await loader.completes(document, { StartDate: day(-9) });
    paths(api);
    await loader.completes(document, { StartDate: day(-9) });
    expect(paths(api).map(keyIn).filter(Boolean)).toEqual(fed);
  });
});

describe("recursion", () => {
  const recursive = (api, maxDepth) => {
    const recurseWhen = { path: ["more"], operator: "equals", value: true };
    return manifest(api, { ...perProject, partitionRouter: { ...perProject.partitionRouter, recurseWhen, maxDepth } });
  };

  test("goes down to maxDepth, reads a cycle once, and is whole after a failure half way", async () => {
    const below = { 1: [2, 3], 2: [4], 3: [1], 4: [] };
    let broken = 4;
    const { api, loader } = await loaderWith(({ path }) => {
      if (path === "/projects") return { data: items(1, 1) };
      return keyIn(path) === broken ? reply(403, {}) : { data: below[keyIn(path)].map((id) => ({ id, more: true })) };
    });
    await loader.fails(recursive(api, 2));
    broken = 0;
    paths(api);
    await loader.completes(recursive(api, 2));
    expect([await loader.ids(), paths(api).length]).toEqual([range(1, 4), 5]);
  });

  test("reads all of a wide tree, and soon fails one that has no bottom", async () => {
    let bottom = 1000;
    const { api, loader } = await loaderWith(({ path }) => {
      if (path === "/projects") return { data: items(1, 1) };
      return { data: range(0, 4).map((digit) => ({ id: keyIn(path) * 10 + digit, more: keyIn(path) < bottom })) };
    });
    expect((await loader.completes(recursive(api, 10))).in).toBe(5 + 25 + 125 + 625);
    bottom = Infinity;
    paths(api);
    await loader.fails(recursive(api, 6));
    expect(api.requests.length).toBeLessThan(1000);
  });

  test("fails past maxDepth", async () => {
    const { api, loader } = await loaderWith(({ path }) => ({ data: [{ id: (keyIn(path) || 0) + 1, more: true }] }));
    expect((await loader.fails(recursive(api, 3))).errors[0].message).toMatch(/maxDepth/);
    expect(api.requests).toHaveLength(5);
  });
});
