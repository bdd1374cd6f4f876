// A table's search index: a file of postings for each of its data files. Data files never change, so only new ones are indexed,
// and a row that has been updated or deleted is left out by the table's own position deletes.
import { rm, stat } from "node:fs/promises";
import { digest } from "../../core/json.ts";
import { FORMAT } from "../../core/stored.ts";
import type { TableRef } from "../../ports/catalog.ts";
import type { Platform } from "../../ports/platform.ts";
import type { StoredFile } from "../copies.ts";
import { tableHome } from "../home.ts";
import type { TableFile } from "../iceberg/files.ts";
import type { Field } from "../iceberg/types.ts";
import { columnOf, quote } from "../sql.ts";
import { Stored } from "../stored.ts";
import { openTable, readTable } from "../table.ts";
import { type Tools, withTools } from "../tools.ts";
import { indexPrefix } from "./home.ts";

const UNSEARCHED = ["_run_id", "_loaded_at", "_window", "_slice", "_deleted_at"];
/** Newer postings of a file that this table does not list may be for a commit that came after it was read. */
const GRACE_MS = 600_000;

export function searchedFields(fields: readonly Field[]): Field[] {
  return fields.filter(({ name }) => !UNSEARCHED.includes(name));
}

async function writePostings(
  { objects }: Platform,
  tools: Tools,
  stored: Stored,
  file: TableFile,
  key: string,
): Promise<StoredFile> {
  const { fields } = stored.table;
  const texts = searchedFields(fields).flatMap((field) => (field.type === "boolean" ? [] : `${columnOf(field)}::VARCHAR`));
  const gone = fields.find(({ name }) => name === "_deleted_at");
  const [lines, path] = [tools.session.newPath(), tools.session.newPath()];
  await tools.session.run(`
    COPY (
      SELECT replace(concat_ws(' ', ${["pos", ...texts].join()}), chr(10), ' ')
      FROM ${await stored.scanAll([file], fields)} WHERE ${gone ? `${columnOf(gone)} IS NULL` : "true"}
    ) TO ${quote(lines)} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')`);
  const { indexLines } = await import("./indexer.ts");
  await indexLines(lines, path);
  await rm(lines);
  const { size } = await stat(path);
  await objects.putFile(key, path);
  await tools.copies.release(stored.objectsOf([file]));
  return { key, bytes: size };
}

/** Brings the index up to date, or as far as `pause` allows, and gives the postings of the data files in their order. */
export async function postingsOf(
  platform: Platform,
  ref: TableRef,
  tools: Tools,
  stored: Stored,
  pause: AbortSignal,
): Promise<StoredFile[]> {
  const listed = new Map((await platform.objects.list(indexPrefix(ref))).map((object) => [object.key, object]));
  const postings: StoredFile[] = [];
  for (const file of stored.table.data) {
    const key = `${indexPrefix(ref)}${FORMAT}-${digest(stored.objectsOf([file]))}.postings`;
    const known = listed.get(key);
    if (!known && pause.aborted) return postings;
    postings.push(known ?? (await writePostings(platform, tools, stored, file, key)));
    listed.delete(key);
  }
  const settled = Date.now() - GRACE_MS;
  await platform.objects.delete([...listed.values()].flatMap(({ key, modifiedAt }) => (modifiedAt < settled ? key : [])));
  return postings;
}

/** What it leaves undone, the next commit or the next search does. */
export async function indexTable(platform: Platform, ref: TableRef, pause: AbortSignal): Promise<void> {
  const table = await readTable(tableHome(platform, ref));
  if (table.version === null) return;
  await withTools(platform, async (tools) => postingsOf(platform, ref, tools, new Stored(tools, await openTable(table)), pause));
}
