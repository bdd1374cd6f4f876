import { appendFile, stat } from "node:fs/promises";
import { ExactNumber, parseJson, stringifyJson } from "../../core/exact.ts";
import { digest, type Json } from "../../core/json.ts";
import { LETTER_COLUMNS, OP, STAMP } from "../../landing/format.ts";
import { keysMark, LOST_UNDER } from "../../landing/letters.ts";
import type { Column } from "../../records/shape.ts";
import type { Home } from "../home.ts";
import { type Field, icebergType } from "../iceberg/types.ts";
import { applyLoad } from "../load/apply.ts";
import { Landing } from "../load/landing.ts";
import type { Merge } from "../load/merge.ts";
import type { LoadRequest, TableShape } from "../requests.ts";
import { isOwn, LOADED_AT, RUN_ID } from "../schema.ts";
import { columnOf, identifier, quote, tableOf } from "../sql.ts";
import type { Tools } from "../tools.ts";
import { upkeepOf } from "../upkeep.ts";
import { conditionOf, deleteLetters } from "./read.ts";

const SHAPE: TableShape = { table: "letters", keys: ["id"], keeps: [], updates: "always" };
const COLUMNS: readonly Column[] = [
  ...LETTER_COLUMNS,
  ...["node", "account", "window", "partition"].map((name): Column => ({ name, type: "string" })),
  { name: "nth", type: "integer" },
];
const LANDED: readonly Field[] = LETTER_COLUMNS.map((it, id) => ({ id, name: it.name, type: icebergType(it), required: false }));
const STAMPS = "account, win, slice, age, place, file, pos";
const NEVER = new AbortController().signal;

type Redact = (text: string) => string;

/** A value of a typed row, in the form that its field reads back unchanged. */
function rawValue(value: Json, type: Column["type"] | undefined, redact: Redact): unknown {
  if (value === null) return null;
  const text = String(value);
  const safe = redact(text);
  if (safe !== text) return safe;
  if (type === "object" || type === "array") return parseJson(text);
  return type === "integer" && typeof value === "string" ? new ExactNumber(value) : value;
}

/** A subquery of `DuplicateKey` letters, made from the temporary table `losers`. */
async function conflictLetters(merge: Merge, { ref, node }: LoadRequest, redact: Redact): Promise<string> {
  const { session, landing } = merge;
  const fields = merge.loaded.filter((field) => !isOwn(field));
  const keys = merge.keys.filter((field) => !isOwn(field));
  const types = landing.files.map((file) => fields.map((field) => landing.columnIn(file, field.name)?.type));
  const path = session.newPath();
  const losers = `
    SELECT ${STAMPS}, ${fields.map(columnOf).join()}
    FROM ${await landing.scan(fields)} SEMI JOIN (FROM losers WHERE is_conflict) USING (file, pos)`;
  for await (const rows of session.batches(losers)) {
    const lines = rows.map(([account, win, slice, age, place, file, pos, ...values]) => {
      const entries = fields.map(({ name }, at) => [name, rawValue(values[at] ?? null, types[Number(file)]?.[at], redact)]);
      const row = Object.fromEntries(entries);
      const record = stringifyJson(row);
      const key = keys.map(({ name }) => `${name} = ${stringifyJson(row[name])}`).join(", ");
      const message = `A later row of the same run has the key ${key} and other values, and was loaded in place of this one. Check uniqueKeys.`;
      const id = digest([ref.connection, node, account, parseJson(record)]);
      return `${JSON.stringify({ id, message, record, account, win, slice, age, place, file, pos })}\n`;
    });
    await appendFile(path, lines.join(""));
  }
  const texts = ["id", "message", "record", "account", "win", "slice", "place"].map((name) => `${name}: 'VARCHAR'`);
  const scope = stringifyJson({ [LOST_UNDER]: keysMark(keys.map(({ name }) => name)) });
  return `
    SELECT *, 'DuplicateKey' AS reason, -1 AS applied, ${quote(scope)} AS scope
    FROM read_json(${quote(path)}, format = 'newline_delimited', hive_partitioning = false, maximum_object_size = 67108864,
      columns = {${texts.join()}, age: 'BIGINT', file: 'INTEGER', pos: 'BIGINT'})`;
}

function landedLetters(tools: Tools, { letters, discarded }: LoadRequest): Landing {
  return new Landing(tools, { files: letters, columns: LETTER_COLUMNS, discarded });
}

/** Adds a load's dead letters to its connection's. A record that has an open letter already keeps that one, brought up to date. */
export async function keepLetters(
  tools: Tools,
  home: Home,
  request: LoadRequest,
  { merge, conflicts, redact }: { merge: Merge; conflicts: number; redact: Redact },
): Promise<void> {
  const { session, copies } = tools;
  const sources = conflicts > 0 ? [await conflictLetters(merge, request, redact)] : [];
  if (request.letters.length > 0) {
    const landing = landedLetters(tools, request);
    await landing.survey();
    const columns = LANDED.map((field) => `${columnOf(field)} AS ${identifier(field.name)}`);
    sources.push(`SELECT ${columns.join()}, ${STAMPS} FROM ${await landing.scan(LANDED)}`);
  }
  if (sources.length === 0) return;
  const path = session.newPath();
  const rows = await session.run(`
    COPY (
      SELECT * EXCLUDE (win, slice, age, place, file, pos), ${quote(request.node)} AS node, win AS "window", slice AS "partition",
        (file::BIGINT << 32) + pos AS nth, place AS ${STAMP.order}, make_timestamp(age)::TIMESTAMPTZ AS ${STAMP.fetchedAt},
        ${OP.row} AS ${STAMP.op}, age AS ${STAMP.cursor}
      FROM (${sources.join(" UNION ALL BY NAME ")})) TO ${quote(path)} (FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB')`);
  const load = {
    id: request.id,
    runId: request.runId,
    shape: SHAPE,
    columns: COLUMNS,
    files: [{ key: copies.adopt(path), rows, bytes: (await stat(path)).size }],
    discarded: [],
    landed: rows,
    removals: [],
    createIfEmpty: false,
    contested: true,
    workPrefix: `${request.workPrefix}letters/`,
  };
  // A session of its own keeps its temporary tables apart from those of the load that is under way.
  await session.beside(async (own) => {
    const ownTools = { session: own, copies };
    await applyLoad(home, { tools: ownTools, load, pause: NEVER });
    await upkeepOf(home, (work) => work(ownTools), NEVER);
  });
}

/** Closes the letters that a load replayed or superseded, but for those that it set aside again. */
export async function closeSettled(tools: Tools, home: Home, request: LoadRequest): Promise<void> {
  const { node, replays = [], superseded = [] } = request;
  if (replays.length + superseded.length === 0 || !(await home.pointer())) return;
  const spans = tableOf(
    superseded.map(({ partition, since }) => ({ name: partition, since })),
    { name: "VARCHAR", since: "BIGINT" },
  );
  const isSuperseded = `EXISTS (FROM ${spans} span WHERE span.name = "partition" AND span.since <= epoch_ms(${LOADED_AT}))`;
  const settled =
    replays.length > 0 ? await conditionOf(tools, { ids: replays }) : `${await conditionOf(tools, { node })} AND ${isSuperseded}`;
  const conditions = [settled, `${RUN_ID} <> ${quote(request.runId)}`];
  if (request.letters.length > 0) {
    const id = LANDED.filter(({ name }) => name === "id");
    conditions.push(`id NOT IN (SELECT ${id.map(columnOf)} FROM ${await landedLetters(tools, request).scan(id)})`);
  }
  await deleteLetters(tools, home, conditions.join(" AND "));
}
