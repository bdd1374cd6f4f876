// Each case sets a world up for a size, and gives the step to measure and a check of its answer. A step is one of
// `{ run: { backfill? } }`, `{ replay: true }`, `{ search: WORDS }` and `{ query: SQL }`: see interfaces.ts.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { range } from "../../support/documents.ts";
import { kafkaDocument, Partition, TestBroker } from "../../support/kafka-broker.ts";
import { seeded } from "../orders.mjs";
import { NAME } from "./world.ts";

const PAGE = 1000;
const TABLE = `${NAME}.items`;
const workload = (name) => JSON.parse(readFileSync(new URL(`../workloads/${name}.json`, import.meta.url), "utf8")).nodes.orders;
const { fields, pagination } = workload("bulk");
const KEYED = { uniqueKeys: ["id"], fields };
const LISTED = { ...KEYED, recordSelector: { recordPath: ["data"] } };

const manifest = (baseUrl, nodes, top) => ({ version: "1.0", name: "Acme", baseUrl, parameters: {}, nodes, ...top });
const connector = (type, spec) => ({
  apiVersion: "penstock/v1",
  kind: "Connector",
  metadata: { name: "acme", connector_type: type },
  spec,
});
const dayAt = (index) => new Date(Date.UTC(2023, 0, 1 + index)).toISOString().slice(0, 10);

export function jobCases(seed) {
  const { orders, quantity } = seeded(seed);
  /** `count` batches of `each` orders, as `write` spells them. They are made beforehand, so that the source costs little. */
  const batches = (count, each, write) => range(0, count - 1).map((index) => write(orders(index * each + 1, each), index));
  const listings = (count, each) => batches(count, each, (data) => Buffer.from(JSON.stringify({ data })));

  /** Checks that a run completed, and that the table holds each of the first `rows` orders once. */
  const loaded = (world, rows) => async (run) => {
    assert.deepEqual([run.status, run.errors, run.deadLetters], ["Completed", [], 0]);
    const sql = `select count(*) as rows, count(distinct id) as ids, sum(quantity)::bigint as sum from ${TABLE}`;
    const sum = range(1, rows).reduce((total, id) => total + quantity(id), 0);
    assert.deepEqual((await world.cli("query", sql)).answer, [{ rows, ids: rows, sum }]);
  };
  const run = (world, rows, options = {}) => ({ step: { run: options }, check: loaded(world, rows) });

  async function paged(world, rows, node) {
    const count = rows / PAGE;
    const pages = batches(count, PAGE, (data, at) => Buffer.from(JSON.stringify({ data, next: at + 1 < count ? at + 1 : null })));
    const url = await world.api(({ searchParams }) => pages[searchParams.get("cursor") ?? 0]);
    return manifest(url, { items: { ...LISTED, request: { path: "/orders" }, pagination, ...node } });
  }

  async function preload(world, rows, connection) {
    await world.apply(await paged(world, rows), connection);
    await loaded(world, rows)((await world.cli("run", NAME)).answer);
  }

  return {
    load: {
      full: 1_000_000,
      of: "rows",
      async prepare(world, rows) {
        await world.apply(await paged(world, rows));
        return run(world, rows);
      },
    },
    reload: {
      full: 1_000_000,
      of: "rows",
      async prepare(world, rows) {
        await preload(world, rows);
        return run(world, rows);
      },
    },
    report: {
      full: 3_200_000,
      of: "rows",
      async prepare(world, rows) {
        const parts = batches(rows / PAGE, PAGE, (data, at) => Buffer.from((at ? "," : "") + JSON.stringify(data).slice(1, -1)));
        const file = Buffer.concat([Buffer.from('{"rows":['), ...parts, Buffer.from("]}")]);
        const url = await world.api(({ pathname }) =>
          pathname === "/file" ? file : JSON.stringify({ id: "1", status: "READY", url: `${url}/file` }),
        );
        const { submit, poll, download } = workload("reports").retriever;
        const backoff = { initialMs: 50, maxMs: 50 };
        const retriever = { type: "async", submit: { ...submit, queryParameters: {} }, poll: { ...poll, backoff }, download };
        await world.apply(manifest(url, { items: { ...KEYED, retriever } }));
        return run(world, rows);
      },
    },
    children: {
      full: 100_000,
      of: "children",
      async prepare(world, count) {
        const children = listings(count, 5);
        const url = await world.api(({ pathname, searchParams }) => {
          if (pathname !== "/projects") return children[searchParams.get("project")];
          const first = Number(searchParams.get("cursor"));
          const data = range(first, Math.min(first + PAGE, count) - 1).map((id) => ({ id }));
          return JSON.stringify({ data, next: first + PAGE < count ? first + PAGE : null });
        });
        const projects = { ...LISTED, request: { path: "/projects" }, pagination, fields: { id: fields.id } };
        const partitionRouter = { type: "substream", parent: { node: "projects", key: "id" }, partitionField: "project" };
        const request = { path: "/orders", queryParameters: { project: "{{ stream_slice.project }}" } };
        await world.apply(manifest(url, { projects, items: { ...LISTED, partitionRouter, request } }));
        return run(world, count * 5);
      },
    },
    accounts: {
      full: 500,
      of: "accounts",
      async prepare(world, count) {
        const pages = listings(count, PAGE);
        const url = await world.api(({ searchParams }) => pages[searchParams.get("account")]);
        const items = { ...LISTED, request: { path: "/orders", queryParameters: { account: "{{ account.id }}" } } };
        const top = { parameters: { Accounts: { requiredType: "string" } }, accounts: { from: "{{ parameters.Accounts }}" } };
        await world.apply(manifest(url, { items }, top), { parameters: { Accounts: range(0, count - 1).join() } });
        return run(world, count * PAGE);
      },
    },
    backfill: {
      full: 1100,
      of: "days",
      async prepare(world, count) {
        const days = new Map(listings(count, 500).map((body, index) => [dayAt(index), body]));
        const url = await world.api(({ searchParams }) => days.get(searchParams.get("day")));
        const incremental = { strategy: "day-by-day", request: { into: "query", startName: "day" } };
        await world.apply(manifest(url, { items: { ...LISTED, request: { path: "/orders" }, incremental } }));
        return run(world, count * 500, { backfill: { from: dayAt(0), to: dayAt(count - 1) } });
      },
    },
    files: {
      full: 2000,
      of: "files",
      async prepare(world, count) {
        const paths = Object.entries(fields).map(([name, { dataPath = name }]) => dataPath.split("."));
        const line = (order) => paths.map((keys) => keys.reduce((value, key) => value[key], order)).join();
        const csv = (data, index) => [`${index}.csv`, `${[Object.keys(fields), ...data.map(line)].join("\n")}\n`];
        const location = await world.files(batches(count, 500, csv));
        await world.apply(connector("file", { location, nodes: { items: { glob: "*.csv", uniqueKeys: ["id"] } } }));
        return run(world, count * 500);
      },
    },
    kafka: {
      full: 1_000_000,
      of: "messages",
      async prepare(world, rows) {
        const broker = await TestBroker.start({ onEnd: world.onEnd });
        broker.partitions = range(1, 4).map(() => new Partition());
        // About the megabyte that a broker gives for a partition by default.
        broker.batchesPerFetch = 3;
        batches(rows / PAGE, PAGE, (data, index) => broker.partitions[index % 4].add(data));
        await world.apply(kafkaDocument([broker.address], KEYED));
        return run(world, rows);
      },
    },
    tap: {
      full: 1_000_000,
      of: "records",
      async prepare(world, rows) {
        const files = {
          "orders.mjs": readFileSync(new URL("../orders.mjs", import.meta.url), "utf8"),
          "tap.mjs": readFileSync(new URL("tap.mjs", import.meta.url), "utf8"),
        };
        const spec = { runtime: "node", entry: "tap.mjs", files, settings: { rows, seed }, nodes: { items: KEYED } };
        await world.apply(connector("tap", spec));
        return run(world, rows);
      },
    },
    index: {
      full: 1_000_000,
      of: "rows",
      async prepare(world, rows) {
        await world.apply(await paged(world, rows), { scopes: ["sales"] });
        return run(world, rows);
      },
    },
    search: {
      full: 1_000_000,
      of: "rows",
      async prepare(world, rows) {
        await preload(world, rows, { scopes: ["sales"] });
        const [{ id, number }] = orders(rows / 2, 1);
        return { step: { search: `${number.slice(4)} zurich` }, check: (hits) => assert.ok(hits.includes(id), `${hits}`) };
      },
    },
    replay: {
      full: 100_000,
      of: "letters",
      async prepare(world, count) {
        // A third of the orders come by the app, and a row for each of them is set aside.
        const mended = await paged(world, count * 3);
        const broken = structuredClone(mended);
        broken.nodes.items.transformations = [{ type: "regexReplace", field: "channel", pattern: "web", replacement: "1" }];
        broken.nodes.items.fields.channel = { type: "integer" };
        await world.apply(broken);
        assert.equal((await world.cli("run", NAME)).answer.deadLetters, count);
        await world.apply(mended);
        async function check(replay) {
          await loaded(world, count * 3)(replay);
          assert.deepEqual([replay.out, (await world.cli("dlq", "count")).answer], [count, []]);
        }
        return { step: { replay: true }, check };
      },
    },
    query: {
      full: 1_000_000,
      of: "rows",
      /** A deployment's answer has at most 3 MB. */
      fullThrough: { lambda: 30_000 },
      async prepare(world, rows) {
        await preload(world, rows);
        const query = `select id, number, created_at, total, customer_email from ${TABLE} order by id`;
        return { step: { query }, check: (answer) => assert.deepEqual(answer, { rows, first: orders(1, 1)[0].number }) };
      },
    },
  };
}
