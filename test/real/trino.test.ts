import { EventEmitter, once } from "node:events";
import { basename } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { describeTable } from "../../shared/tables/describe.ts";
import { testPlatform } from "../support/platform.ts";
import { startTrino } from "../support/servers/trino.ts";
import { changeThroughItsLife, keepDeleted, readThroughUpkeep, rowOf, TYPES } from "../support/table-life.ts";
import { TestTable } from "../support/tables.ts";

afterEach(() => vi.useRealTimers());

const COLUMNS = "id, name, CAST(big AS VARCHAR), count, score, active, CAST(CAST(day AS DATE) AS VARCHAR), CAST(cost AS VARCHAR)";

test("Trino reads the same rows after every kind of change, its deletes stay, and its queries outlast upkeep", async () => {
  const trino = await startTrino();
  const table = new TestTable(testPlatform(), { types: TYPES });
  let registered = 0;

  /** Gives the name under which Trino now has the table's current version. */
  async function register() {
    const name = `items${registered++}`;
    const { location } = await describeTable(table.platform, table.ref);
    const file = basename((await table.platform.catalog.get(table.ref)).location);
    await trino(`CALL iceberg.system.register_table('test', '${name}', '${location}', '${file}')`);
    return `iceberg.test.${name}`;
  }

  async function expectSameRows(step) {
    const theirs = await trino(
      `SELECT ${COLUMNS}, format_datetime(seen, 'yyyy-MM-dd HH:mm:ss') FROM ${await register()} ORDER BY id`,
    );
    expect(theirs, step).toEqual(await table.rows(`${COLUMNS}, strftime(seen, '%Y-%m-%d %H:%M:%S')`));
  }

  await changeThroughItsLife(table, expectSameRows);
  vi.useRealTimers();

  const other = new TestTable(table.platform, {
    connection: "other",
    types: TYPES,
    partitionBy: [{ field: "day", transform: "month" }],
  });
  Object.assign(table, other);
  await table.load(Array.from({ length: 60 }, (_, index) => rowOf(index + 1)));
  await trino(`DELETE FROM ${await register()} WHERE id IN (2, 3, 4)`);
  const location = (await table.platform.objects.list("default/tables/other/items/metadata/")).find(({ key }) =>
    key.includes("/00001-"),
  );
  await table.platform.catalog.swap(table.ref, await table.version(), {
    location: table.platform.objects.url(location.key),
    columns: [],
  });
  await keepDeleted(table, [2, 3, 4], expectSameRows);
  vi.useRealTimers();

  Object.assign(table, new TestTable(table.platform, { connection: "busy" }));
  await readThroughUpkeep(table, async () => {
    const gate = new EventEmitter();
    const [reached, resumed] = [once(gate, "reached"), once(gate, "resumed")];
    // The padding makes each file's rows overflow the buffers.
    const rows = trino(`SELECT id, rpad(CAST(id AS VARCHAR), 100000, '.') FROM ${await register()}`, async () => {
      gate.emit("reached");
      await resumed;
    });
    await Promise.race([reached, rows]);
    return async () => {
      gate.emit("resumed");
      return (await rows).map(([id]) => id);
    };
  });
}, 900_000);
