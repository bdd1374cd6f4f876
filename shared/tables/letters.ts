import { PenstockError } from "../core/errors.ts";
import { mapParallel } from "../core/parallel.ts";
import { deletePrefix } from "../core/stored.ts";
import type { Platform } from "../ports/platform.ts";
import { lettersHome, lettersKey } from "./letters/home.ts";
import type { Letter, Place } from "./letters/read.ts";
import type { DeadLetter, LetterFilter, LetterGroup } from "./letters/types.ts";
import { readTable, type Table, totalOf } from "./table.ts";
import { withTools } from "./tools.ts";

export type { DeadLetter, LetterFilter, LetterGroup };

export interface LetterQuery extends LetterFilter {
  readonly project: string;
  readonly connections: readonly string[];
}

async function tableWithLetters(platform: Platform, project: string, connection: string): Promise<Table | undefined> {
  const table = await readTable(lettersHome(platform, project, connection));
  return totalOf(table, "data-files") > 0 ? table : undefined;
}

function parseAfter(after: string): { connection: string; place: Place } {
  const [, connection, age, nth, id] = /^(.+)~(-?\d{1,18})~(\d{1,18})~([^~]+)$/.exec(after) ?? [];
  if (connection && id) return { connection, place: [Number(age), Number(nth), id] };
  throw new PenstockError("invalid_argument", "That is no place in a list of dead letters. Give the `next` of an earlier page.");
}

/** By connection, then oldest first. */
export async function listLetters(
  platform: Platform,
  { project, connections, limit, after, ...filter }: LetterQuery & { readonly limit: number; readonly after?: string },
): Promise<{ letters: DeadLetter[]; next?: string }> {
  const start = after === undefined ? undefined : parseAfter(after);
  const found: { letter: DeadLetter; place: Place }[] = [];
  for (const connection of connections.filter((name) => !start || name >= start.connection).sort()) {
    if (found.length > limit) break;
    const table = await tableWithLetters(platform, project, connection);
    if (!table) continue;
    const { readLetters } = await import("./letters/read.ts");
    const page = { filter, limit: limit + 1 - found.length, after: connection === start?.connection ? start.place : undefined };
    const read = await withTools(platform, async (tools) => {
      const batches = [];
      for await (const batch of readLetters(tools, table, page)) batches.push(batch);
      return batches.flat();
    });
    for (const { letter, place } of read) found.push({ letter: { ...letter, connection }, place });
  }
  const last = found.length > limit ? found[limit - 1] : undefined;
  const letters = found.slice(0, limit).map(({ letter }) => letter);
  return last ? { letters, next: [last.letter.connection, ...last.place].join("~") } : { letters };
}

type OfConnection = LetterFilter & { readonly project: string; readonly connection: string };

/** Gives `work` all the letters in one pass, in any order. If that runs out of memory, `work` is called again, from the start. */
export async function withLetters<T>(
  platform: Platform,
  { project, connection, ...filter }: OfConnection,
  work: (batches: AsyncIterable<readonly { letter: Letter; place: Place }[]> | []) => Promise<T>,
): Promise<T> {
  const table = await tableWithLetters(platform, project, connection);
  if (!table) return work([]);
  const { readLetters } = await import("./letters/read.ts");
  return withTools(platform, (tools) => work(readLetters(tools, table, { filter })));
}

/** For each node that has any. */
export async function letterIds(
  platform: Platform,
  { project, connection, ...filter }: OfConnection,
): Promise<[node: string, ids: string[]][]> {
  const table = await tableWithLetters(platform, project, connection);
  if (!table) return [];
  const { readIds } = await import("./letters/read.ts");
  return withTools(platform, (tools) => readIds(tools, table, filter));
}

/** Grouped by connection, node, reason and field. */
export async function countLetters(platform: Platform, { project, connections, ...filter }: LetterQuery): Promise<LetterGroup[]> {
  const counts = await mapParallel(connections, 4, async (connection) => {
    const table = await tableWithLetters(platform, project, connection);
    if (!table) return [];
    const { readCounts } = await import("./letters/read.ts");
    return (await withTools(platform, (tools) => readCounts(tools, table, filter))).map((count) => ({ connection, ...count }));
  });
  return counts.flat();
}

/** In order of name. A connection whose letters have all been closed is still among them. */
export async function connectionsWithLetters(
  { store }: Platform,
  project: string,
  page: { readonly after?: string; readonly limit?: number },
): Promise<string[]> {
  return (await store.query(lettersKey(project, "").pk, page)).map(({ key }) => key.sk);
}

/** Gives how many were discarded. */
export async function discardLetters(
  platform: Platform,
  project: string,
  connection: string,
  filter: LetterFilter,
): Promise<number> {
  const table = await tableWithLetters(platform, project, connection);
  if (!table) return 0;
  const { conditionOf, deleteLetters } = await import("./letters/read.ts");
  return withTools(platform, async (tools) => deleteLetters(tools, table.home, await conditionOf(tools, filter)));
}

export async function dropLetters(platform: Platform, project: string, connection: string): Promise<void> {
  await platform.store.delete(lettersKey(project, connection));
  await deletePrefix(platform.objects, lettersHome(platform, project, connection).prefix);
}
