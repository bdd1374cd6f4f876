import { parseJson } from "../../core/exact.ts";
import { commit, untilCommitted } from "../commit.ts";
import { deleteRows } from "../deletes.ts";
import type { Home } from "../home.ts";
import { type Field, sqlType } from "../iceberg/types.ts";
import { LOADED_AT, RUN_ID } from "../schema.ts";
import { columnOf, identifier, quote, tableOf } from "../sql.ts";
import { Stored } from "../stored.ts";
import { openTable, readTable, type Table } from "../table.ts";
import type { Tools } from "../tools.ts";
import type { DeadLetter, LetterFilter, LetterGroup } from "./types.ts";

const FILTERED = ["id", "node", "reason", "field", "partition", RUN_ID];
const IDS_AT_ONCE = 5000;

/** Where a letter is in the order of a list: its age in microseconds, its place in its load, and its id. */
export type Place = readonly [number, number, string];

/** A subquery of the open letters, with `file`, `pos`, and these columns or all under their own names. */
async function scan(stored: Stored, names?: readonly string[]): Promise<string> {
  const fields = stored.table.fields.filter(({ name }) => !names || names.includes(name));
  const columns = fields.map((field) => `${columnOf(field)} AS ${identifier(field.name)}`);
  return `(SELECT file, pos, ${columns.join()} FROM ${await stored.scan(stored.table.data, fields)})`;
}

/** DuckDB holds some fifteen copies of a statement, so a long list goes in by parts. */
async function isListed({ session }: Tools, ids: readonly string[]): Promise<string> {
  await session.run("CREATE OR REPLACE TEMP TABLE listed (id VARCHAR)");
  for (let at = 0; at < ids.length; at += IDS_AT_ONCE) {
    const rows = ids.slice(at, at + IDS_AT_ONCE).map((id) => ({ id }));
    await session.run(`INSERT INTO listed FROM ${tableOf(rows, { id: "VARCHAR" })}`);
  }
  return "id IN (FROM listed)";
}

/** It holds in this session, until the next one with `ids`. */
export async function conditionOf(tools: Tools, { ids, node, reason, field, run }: LetterFilter): Promise<string> {
  const equal = Object.entries({ node, reason, field, [RUN_ID]: run }).flatMap(([name, value]) => {
    if (value === undefined) return [];
    return name === "field" && value === "" ? "field IS NULL" : `${name} = ${quote(value)}`;
  });
  return [...equal, ids ? await isListed(tools, ids) : "true"].join(" AND ");
}

const withoutNulls = <T>(row: object): T => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as T;

export type Letter = Omit<DeadLetter, "connection">;

/** A letter's texts, by the names that it has for them. */
const TEXTS = {
  id: "id",
  runId: RUN_ID,
  node: "node",
  account: "account",
  reason: "reason",
  field: "field",
  message: "message",
  window: "window",
  partition: "partition",
};

/** A batch at a time. With a `limit` they are the first of the list, and without one they come in any order. */
export async function* readLetters(
  tools: Tools,
  table: Table,
  { filter, limit, after }: { filter: LetterFilter; limit?: number; after?: Place },
): AsyncGenerator<{ letter: Letter; place: Place }[]> {
  const letters = await scan(new Stored(tools, await openTable(table)));
  const names = Object.keys(TEXTS);
  const select = `
    SELECT epoch_us(${LOADED_AT}) AS age, nth, record, applied, scope, ${Object.values(TEXTS).map(identifier)}
    FROM ${letters} WHERE ${await conditionOf(tools, filter)} ${after ? `AND (age, nth, id) > (${after[0]}, ${after[1]}, ${quote(after[2])})` : ""}
    ${limit === undefined ? "" : `ORDER BY age, nth, id LIMIT ${limit}`}`;
  for await (const rows of tools.session.batches(select)) {
    yield rows.map(([age, nth, record, applied, scope, ...texts]) => {
      const letter: Record<string, unknown> = {};
      for (const [at, name] of names.entries()) if (texts[at] !== null) letter[name] = texts[at];
      letter.record = parseJson(String(record));
      letter.applied = applied;
      letter.scope = parseJson(String(scope ?? "{}"));
      letter.fetchedAt = new Date(Number(age) / 1000).toISOString();
      return { letter: letter as Letter, place: [Number(age), Number(nth), String(letter.id)] };
    });
  }
}

/** The ids of the letters that meet a filter, by node. */
export async function readIds(tools: Tools, table: Table, filter: LetterFilter): Promise<[node: string, ids: string[]][]> {
  const letters = await scan(new Stored(tools, await openTable(table)), FILTERED);
  const rows = await tools.session.rows<{ node: string; ids: string }>(
    `SELECT node, string_agg(id, ' ') AS ids FROM ${letters} WHERE ${await conditionOf(tools, filter)} GROUP BY node ORDER BY node`,
  );
  return rows.map(({ node, ids }) => [node, ids.split(" ").sort()]);
}

export async function readCounts(tools: Tools, table: Table, filter: LetterFilter): Promise<Omit<LetterGroup, "connection">[]> {
  const letters = await scan(new Stored(tools, await openTable(table)), FILTERED);
  const rows = await tools.session.rows<object>(`
    SELECT node, reason, field, count(*) AS count FROM ${letters} WHERE ${await conditionOf(tools, filter)}
    GROUP BY ALL ORDER BY count DESC, node, reason, field`);
  return rows.map((row) => withoutNulls(row));
}

/** Gives how many letters met the condition. */
export function deleteLetters(tools: Tools, home: Home, condition: string): Promise<number> {
  return untilCommitted(home.name, async () => {
    const stored = new Stored(tools, await openTable(await readTable(home)));
    if (stored.table.data.length === 0) return 0;
    const count = await tools.session.keep(
      "closed",
      `SELECT file, pos FROM ${await scan(stored, [...FILTERED, LOADED_AT])} WHERE ${condition}`,
    );
    return count === 0 || (await commit(stored.table, await deleteRows(tools.session, stored, "closed"))) ? count : undefined;
  });
}

/** A subquery of the keys under a node's open letters, as values of its key fields. A `DuplicateKey` letter's key has a row. */
export async function letteredKeys(
  tools: Tools,
  home: Home,
  node: string,
  fields: readonly Field[],
): Promise<string | undefined> {
  const stored = new Stored(tools, await openTable(await readTable(home)));
  if (stored.table.data.length === 0) return undefined;
  const values = fields.map((field, index) => `try_cast("key" ->> ${index} AS ${sqlType(field)}) AS ${columnOf(field)}`);
  return `(
    SELECT ${values.join()} FROM ${await scan(stored, ["node", "reason", "key"])}
    WHERE node = ${quote(node)} AND reason <> 'DuplicateKey' AND "key" IS NOT NULL)`;
}
