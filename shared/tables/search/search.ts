import { appendFile, rm, writeFile } from "node:fs/promises";
import { PenstockError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { total } from "../../core/total.ts";
import type { TableRef } from "../../ports/catalog.ts";
import type { Platform } from "../../ports/platform.ts";
import type { StoredFile } from "../copies.ts";
import { tableHome } from "../home.ts";
import { columnOf, quote } from "../sql.ts";
import { Stored } from "../stored.ts";
import { openTable, readTable, totalOf } from "../table.ts";
import { type Tools, withTools } from "../tools.ts";
import { lookUp } from "./lookup.ts";
import { postingsOf, searchedFields } from "./postings.ts";
import { wordsOf } from "./words.ts";

const MAX_WORDS = 32;
const MAX_DOWNLOAD_BYTES = 512 * 1024 * 1024;
/** BM25's usual constants. */
const K1 = 1.2;
const B = 0.75;
const FOUND = { file: "INTEGER", pos: "BIGINT", chunk: "INTEGER", word: "TINYINT", size: "INTEGER", times: "INTEGER" };

export interface Hit {
  /** As a query names it. */
  readonly table: string;
  /** Empty for a table without keys. */
  readonly key: Readonly<Record<string, Json>>;
  readonly score: number;
  /** The columns that hold a word of the search. */
  readonly matches: readonly string[];
  readonly row: Readonly<Record<string, Json>>;
}

export interface SearchRequest {
  readonly tables: readonly TableRef[];
  readonly text: string;
  readonly limit: number;
  /** Once it is aborted no more of a missing index is built. */
  readonly pause: AbortSignal;
}

function wordsIn(text: string): string[] {
  const words = [...new Set(wordsOf(text))];
  if (words.length > 0 && words.length <= MAX_WORDS) return words;
  throw new PenstockError(
    "invalid_argument",
    `A search has from 1 to ${MAX_WORDS} different words, and this one has ${words.length}.`,
  );
}

/** Writes where the words are, in deleted rows too, as a CSV file of the columns in `FOUND`. */
async function writeOccurrences({ session, copies }: Tools, postings: readonly StoredFile[], words: string[]): Promise<string> {
  const path = session.newPath();
  await writeFile(path, `${Object.keys(FOUND)}\n`);
  for (const [file, copy] of (await copies.paths(postings)).entries()) {
    for await (const found of lookUp(postings[file] as StoredFile, copy, words)) {
      await appendFile(path, found.map((at) => `${file},${at.pos},${at.chunk},${at.word},${at.size},${at.times}\n`).join(""));
    }
  }
  await copies.release(postings);
  return path;
}

/** Puts in `found` how often each word is in each chunk of the table's live rows. Gives the bytes of index read so far. */
async function collect(
  platform: Platform,
  tools: Tools,
  stored: Stored,
  source: number,
  words: string[],
  request: SearchRequest,
  bytesBefore: number,
): Promise<number> {
  const { data, home } = stored.table;
  const postings = await postingsOf(platform, request.tables[source] as TableRef, tools, stored, request.pause);
  if (postings.length < data.length) {
    throw new PenstockError(
      "deadline_exceeded",
      `The index of ${home.name} is still being built. Search again to go on with it.`,
    );
  }
  const bytes = bytesBefore + total(postings, (file) => file.bytes);
  if (bytes > MAX_DOWNLOAD_BYTES && !platform.objects.localPath) {
    throw new PenstockError(
      "resource_exhausted",
      `A search here reads at most ${MAX_DOWNLOAD_BYTES / 2 ** 20} MB of index. Name a connection.`,
    );
  }
  if (postings.length === 0) return bytes;
  const path = await writeOccurrences(tools, postings, words);
  await tools.session.run(`
    INSERT INTO found SELECT ${source}, *
    FROM read_csv(${quote(path)}, auto_detect = false, header = true, hive_partitioning = false, columns = ${JSON.stringify(FOUND)})
    WHERE ${await stored.isLive(data)}`);
  await rm(path);
  return bytes;
}

/** Rows that have more of the words come first, and then those whose best chunk scores highest. */
function ranking(rows: number, limit: number): string {
  const rarity = `ln(1 + (greatest(${rows}, chunks) - chunks + 0.5) / (chunks + 0.5))`;
  const weight = `times * ${K1 + 1} / (times + ${K1} * (${1 - B} + ${B} * size / (SELECT avg(size) FROM found)))`;
  return `
    SELECT source, file, pos, round(any_value(words) - 1 / (1 + max(score)), 4) AS score
    FROM (
      SELECT source, file, pos, sum(${rarity} * ${weight}) AS score
      FROM found JOIN (SELECT word, count(*) AS chunks FROM found GROUP BY word) USING (word) GROUP BY source, file, pos, chunk)
    JOIN (SELECT source, file, pos, count(DISTINCT word) AS words FROM found GROUP BY ALL) USING (source, file, pos)
    GROUP BY source, file, pos ORDER BY 4 DESC, source, file, pos LIMIT ${limit}`;
}

async function hitsOf({ session }: Tools, stored: Stored, source: number, words: string[]): Promise<Hit[]> {
  const { fields: all, home, memory } = stored.table;
  const best = `(SELECT * FROM best WHERE source = ${source})`;
  const fields = searchedFields(all);
  const keys = new Set(
    [...(memory.identity?.keys ?? []), ...(memory.identity?.keys.length ? ["_account"] : [])].map((name) => name.toLowerCase()),
  );
  const texts = fields.map((field) => `${columnOf(field)}::VARCHAR`);
  const holds = (text?: string | null): boolean => wordsOf(text ?? "").some((word) => words.includes(word));
  await session.keep(
    "shown",
    `SELECT * FROM ${await stored.scanAll(await stored.filesIn(best), fields)} JOIN ${best} USING (file, pos)`,
  );
  const rows = await session.rows<Record<string, Json> & { score: number; texts: (string | null)[] }>(
    `SELECT *, [${texts.join()}] AS texts FROM shown ORDER BY file, pos`,
  );
  return rows.map((found): Hit => {
    const cells = fields.map((field): [string, Json] => [field.name, found[columnOf(field)] ?? null]);
    return {
      table: home.name,
      key: Object.fromEntries(cells.filter(([name]) => keys.has(name.toLowerCase()))),
      score: found.score,
      matches: fields.flatMap(({ name }, index) => (holds(found.texts[index]) ? name : [])),
      row: Object.fromEntries(cells),
    };
  });
}

/** Ranks the live rows of these tables by the words of a text. */
export function searchTables(platform: Platform, request: SearchRequest): Promise<Hit[]> {
  return withTools(platform, async (tools) => {
    const words = wordsIn(request.text);
    await tools.session.run(
      `CREATE TEMP TABLE found (source INTEGER, ${Object.entries(FOUND).map((column) => column.join(" "))})`,
    );
    const opened: Stored[] = [];
    let bytes = 0;
    for (const [source, ref] of request.tables.entries()) {
      const stored = new Stored(tools, await openTable(await readTable(tableHome(platform, ref))));
      opened.push(stored);
      bytes = await collect(platform, tools, stored, source, words, request, bytes);
    }
    await tools.session.keep(
      "best",
      ranking(
        total(opened, ({ table }) => totalOf(table, "records")),
        request.limit,
      ),
    );
    const hits: Hit[] = [];
    for (const { source } of await tools.session.rows<{ source: number }>("SELECT DISTINCT source FROM best ORDER BY 1")) {
      hits.push(...(await hitsOf(tools, opened[source] as Stored, source, words)));
    }
    return hits.sort((a, b) => b.score - a.score);
  });
}
