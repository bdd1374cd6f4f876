import { expect } from "vitest";
import { pagesOf, startOf } from "../../../shared/sources/http/paging/pages.ts";
import { Walk } from "../../../shared/sources/http/paging/walk.ts";
import { clientWorld, specOf } from "../../support/client.ts";
import { byCursor, day, items, manifest, perProject, range } from "../../support/documents.ts";
import { times } from "../trial.ts";

const daily = { strategy: "range", step: "P1D", request: { into: "query", startName: "from", endName: "to" } };

export default {
  async "Pages of one listing"(_, most) {
    const world = clientWorld();
    let last = 2;
    const api = await world.api(({ query: { cursor = 1 } }) => ({
      data: [{ id: cursor }],
      next: cursor < last && Number(cursor) + 1,
    }));
    const document = manifest(api, { pagination: byCursor });
    const [{ client, context }, { items: node }] = [await world.open(document), (await specOf(document)).nodes];
    const pages = pagesOf({ node, request: node.request, scope: {}, selector: node.recordSelector }, node.pagination);
    const walk = () =>
      new Walk(client, pages, { ...startOf(pages), pages: most - 2 }, { take() {}, reached() {}, torn() {} }, context).run();
    expect(await walk()).toMatchObject({ kind: "done" });
    last++;
    await expect(walk()).rejects.toThrow(`after ${most} pages, which is the limit`);
  },

  async "Empty pages in a row"(t, most) {
    t.cap({ seconds: 30 });
    const endless = ({ query: { cursor = 0 } }) => ({ data: [], next: Number(cursor) + 1 });
    const api = await t.spares(endless, `after ${most} empty pages in a row, which is the limit`, { pagination: byCursor });
    expect(api.requests).toHaveLength(most + 1);
  },

  async "Partitions from one list of parents, or one product of lists"(t, most) {
    const words = `more than ${most} partitions`;
    const api = await t.api(() => ({ data: times(most + 1, (id) => ({ id })) }));
    const list = (partitionField, count) => ({ type: "list", partitionField, values: range(1, count) });
    const request = { method: "GET", path: "/{{ stream_slice.a }}/{{ stream_slice.b }}" };
    await t.stops(manifest(api, { request, partitionRouter: [list("a", most / 1000 + 1), list("b", 1000)] }), words);
    const pairs = [list("a", 2), list("b", 2), ...times(28, (index) => list(`p${index}`, 2))];
    await t.stops(manifest(api, { request, partitionRouter: pairs }), words);
    t.cap({ megabytes: 1024, seconds: 30 });
    await t.stops(manifest(api, perProject), words);
    expect(api.requests).toHaveLength(1);
  },

  async "Levels of `recurseWhen`"(t, usual, most) {
    let depth = usual;
    const api = await t.api(({ path }) => {
      const id = Number(path.split("/")[2] ?? -1) + 1;
      return { data: [{ id, isFolder: id <= depth }] };
    });
    const recurseWhen = { path: ["isFolder"], operator: "equals", value: true };
    const tree = (maxDepth?) =>
      manifest(api, { ...perProject, partitionRouter: { ...perProject.partitionRouter, recurseWhen, maxDepth } });
    await t.completes(tree());
    depth++;
    await t.stops(tree(), `still holds ${usual} levels down`);
    await t.hasIds(range(1, usual + 1));
    await t.validUpTo(most, tree, `at most ${most}`);
  },

  async "Windows planned for one account"(t, most) {
    const api = await t.api(() => ({ data: [] }));
    await t.stops(manifest(api, { incremental: daily }), `more than ${most} windows`, "--from", day(-most - 2), "--to", day(-2));
    expect(api.requests).toEqual([]);
  },

  async "Splitting a window"(t) {
    const api = await t.api(() => ({ data: items(1, 2) }));
    const pagination = { ...byCursor, cap: { records: 2 } };
    const document = manifest(api, { pagination, incremental: { ...daily, step: "P8D" } });
    await t.stops(document, "from 2024-01-01 to 2024-01-01 cannot be halved", "--from", "2024-01-01", "--to", "2024-01-08");
  },

  async "Reading a partition again, after a falling total, a broken page or `RESYNC`"(t, most) {
    const falling = ({ query: { cursor } }) => (cursor ? { data: [], total: 1 } : { data: items(3, 3), next: 1, total: 2 });
    const api = await t.spares(falling, `again ${most} times did not help`, {
      pagination: { ...byCursor, totalPath: ["total"] },
    });
    expect(api.requests).toHaveLength(1 + 2 * (most + 1));
  },
};
