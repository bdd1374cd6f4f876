import { csvLine } from "../../shared/core/csv.ts";
import { stringifyJson } from "../../shared/core/exact.ts";
import { EXACT_YAML } from "../../shared/core/exact-yaml.ts";
import { Aligner, type Columns, type Grid, gridOf } from "./grid.ts";
import { out, paint, say } from "./streams.ts";
import { plain, unicodeEscape } from "./text.ts";

export const FORMATS = ["table", "json", "yaml", "csv"] as const;
export type Format = (typeof FORMATS)[number];

export function jsonText(data: unknown, indent?: number): string {
  return stringifyJson(data, indent).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, unicodeEscape);
}

export async function yamlText(data: unknown): Promise<string> {
  const { stringify } = await import("yaml");
  const text = stringify(data, { ...EXACT_YAML, lineWidth: 0 });
  // These come only between double quotes, where the escape means the same.
  return text.replace(/[\x7f-\x9f]/g, unicodeEscape).replace(/\n$/, "");
}

/** Rows, in batches that can be gone through more than once. */
type Batches = () => AsyncIterable<Grid["rows"]> | Iterable<Grid["rows"]>;

async function* tableParts(headers: readonly string[], batches: Batches): AsyncGenerator<string> {
  const aligner = new Aligner(headers);
  for await (const rows of batches()) aligner.measure(rows);
  yield paint("bold", aligner.line(headers), process.stdout);
  for await (const rows of batches()) if (rows.length > 0) yield rows.map((row) => aligner.line(row)).join("\n");
}

async function* csvParts(headers: readonly string[], batches: Batches): AsyncGenerator<string> {
  const shown = (text: string): string => (process.stdout.isTTY ? plain(text) : text);
  yield shown(csvLine(headers));
  for await (const rows of batches()) if (rows.length > 0) yield shown(rows.map(csvLine).join("\n"));
}

/** JSON or YAML of one array, which has an object for each row. */
async function* objectParts(format: Format, headers: readonly string[], batches: Batches): AsyncGenerator<string> {
  let held: string | undefined;
  for await (const rows of batches()) {
    if (rows.length === 0) continue;
    const objects = rows.map((row) => Object.fromEntries(headers.map((name, column) => [name, row[column]])));
    if (held !== undefined) yield format === "json" ? `${held},` : held;
    held = format === "json" ? jsonText(objects, 2).slice(held === undefined ? 0 : 2, -2) : await yamlText(objects);
  }
  yield held === undefined ? "[]" : format === "json" ? `${held}\n]` : held;
}

/** Prints any number of rows, no faster than they are read. */
export async function printRows(format: Format | undefined, headers: readonly string[], batches: Batches): Promise<void> {
  const isGrid = format !== "json" && format !== "yaml";
  const parts = isGrid ? (format === "csv" ? csvParts : tableParts)(headers, batches) : objectParts(format, headers, batches);
  for await (const part of parts) await new Promise<unknown>((written) => out(part, written));
}

/** Prints `data` as JSON or YAML, or its grid as a table or CSV. */
export async function print(format: Format | undefined, data: unknown, grid: Grid): Promise<void> {
  if (format === "json") out(jsonText(data, 2));
  else if (format === "yaml") out(await yamlText(data));
  else await printRows(format, grid.headers, () => [grid.rows]);
}

export function printList<T>(format: Format | undefined, items: readonly T[], columns: Columns<T>): Promise<void> {
  return print(format, items, gridOf(items, columns));
}

/** Prints one thing. It is nested, so without `-o` it is YAML; a table or CSV has a row for each key. */
export function printItem(format: Format | undefined, item: unknown): Promise<void> {
  return print(format ?? "yaml", item, { headers: ["KEY", "VALUE"], rows: Object.entries(item ?? {}) });
}

/** Tells a person what was done, and gives a script that asked for a format the result. */
export async function printDone(format: Format | undefined, result: object, message: string): Promise<void> {
  say(`✓ ${message}`, "green");
  if (format && format !== "table") await printItem(format, result);
}

/** Prints a document: to a file or a pipe, byte for byte. */
export function printSource(text: string): void {
  if (process.stdout.isTTY) out(plain(text.replaceAll("\r\n", "\n").trimEnd()));
  else process.stdout.write(text);
}
