import type { Body } from "../../core/body.ts";
import { PenstockError } from "../../core/errors.ts";
import { Malformed } from "../shape.ts";
import { onLines, type Progress, readWhole } from "./batches.ts";
import { type Layout, layoutOf } from "./csv-layout.ts";
import { isBlankRow, parseRows } from "./csv-rows.ts";
import { checkRecordSize, type Decoded, type DecodeOptions, MAX_RECORD_BYTES, NO_RECORDS, Undecodable } from "./decoded.ts";
import { countBreaks, SET_ENCODING, textChunks } from "./text.ts";

const HEAD_CHARACTERS = 256 * 1024;
const MAX_COLUMNS = 20_000;
/** An error that a server sends under a 200 would otherwise pass for a header with no rows. */
const OTHER_FORMAT = /^\s*(?:\{\s*"|\[\s*\{|<(?:!doctype|html|\?xml))/i;

type Build = (cells: readonly unknown[]) => object;

/** Gives a cell's value: null for an empty one, and for one of `nullValues`. */
export function cellReader(nullValues: readonly string[] = []): (cell: unknown) => unknown {
  const nulls = new Set<unknown>(nullValues);
  return (cell) => (cell === "" || (nulls.size > 0 && nulls.has(cell)) ? null : (cell ?? null));
}

/** An object literal gives every record one hidden class, which keys that are set one by one would not. */
export function recordBuilder(columns: readonly string[], read: (cell: unknown) => unknown): Build {
  const keyOf = (name: string): string => (name === "__proto__" ? '["__proto__"]' : JSON.stringify(name));
  const entries = columns.map((name, index) => `${keyOf(name)}: read(cells[${index}])`);
  return new Function("read", `return (cells) => ({ ${entries.join(", ")} })`)(read);
}

async function* readRecords(
  chunks: AsyncIterable<string>,
  layout: Layout,
  build: Build,
  progress: Progress,
  skipped: number,
): AsyncGenerator<unknown[]> {
  const width = layout.columns.length;
  let { line } = progress;
  let rest = "";
  let toSkip = skipped;

  function parse(text: string, isEnd: boolean): unknown[] {
    const batch: unknown[] = [];
    const lines: number[] = [];
    const end = parseRows(text, layout, isEnd, (cells, start, end, fault) => {
      if (fault === "unclosedQuote") throw new Undecodable(`The CSV is cut short, or a quote on line ${line} is never closed.`);
      if (!isBlankRow(cells)) {
        const record = build(cells);
        const why = fault
          ? "has text after a closing quote"
          : cells.length !== width && `should have ${width} cells, and has ${cells.length}`;
        batch.push(
          why ? new Malformed(text.slice(start, end).replace(/\r?\n$|\r$/, ""), `Line ${line} ${why}.`, record) : record,
        );
        lines.push(line);
      }
      line += countBreaks(text, layout.newline, start, end);
    });
    rest = text.slice(end);
    checkRecordSize(rest.length, `The row on line ${line}`, "A quote there may never be closed.");
    Object.assign(progress, { line, held: rest });
    return onLines(batch, lines);
  }

  let parsedUpTo = 0;
  for await (const chunk of chunks) {
    rest += chunk.slice(toSkip);
    toSkip = Math.max(0, toSkip - chunk.length);
    // A row that goes on and on is parsed again only when it has doubled, or has passed the limit.
    if (rest.length < parsedUpTo * 2 && rest.length <= MAX_RECORD_BYTES) continue;
    yield parse(rest, false);
    parsedUpTo = rest.length;
  }
  yield parse(rest, true);
}

export interface OpenCsv {
  readonly layout: Layout;
  /** The line of the first record. */
  readonly firstLine: number;
  /** Reads text that starts `skipped` characters before a row, which is on the line that `progress` gives. */
  read(chunks: AsyncIterable<string>, progress: Progress, skipped: number): AsyncIterable<unknown[]>;
}

/** Finds the layout from the first chunks. It gives nothing for a blank text. */
export async function openCsv(
  chunks: AsyncIterable<string>,
  { csv = {}, columns: expected = [] }: Pick<DecodeOptions, "csv" | "columns">,
): Promise<OpenCsv | undefined> {
  let head = "";
  for await (const chunk of chunks) {
    head += chunk;
    if (head.length >= HEAD_CHARACTERS) break;
  }
  if (head.length < HEAD_CHARACTERS && head.trim() === "") return undefined;
  if (OTHER_FORMAT.test(head)) throw new Undecodable("The body is JSON or markup, not CSV.");
  const layout = layoutOf(head, csv, expected);
  const { columns, start, newline } = layout;
  if (columns.length > MAX_COLUMNS || (head.length >= HEAD_CHARACTERS && (start >= head.length || columns.length === 0))) {
    throw new PenstockError(
      "resource_exhausted",
      `A CSV's header must end in its first 256 KB, and have at most ${MAX_COLUMNS} columns.`,
    );
  }
  const read = cellReader(csv.nullValues);
  // Some writers put a space after each separator but for those before a quote, so it cannot be taken as part of it.
  const { header = [], delimiter } = layout;
  const isSpaced = !delimiter.endsWith(" ") && header.length > 1 && header.slice(1).every((cell) => cell.startsWith(" "));
  const build = recordBuilder(columns, isSpaced ? (cell) => read(String(cell ?? "").replace(/^ /, "")) : read);
  return {
    layout,
    firstLine: countBreaks(head, newline, 0, start) + 1,
    read: (text, progress, skipped) => readRecords(text, layout, build, progress, skipped),
  };
}

export async function decodeCsv(body: Body, encoding: string, options: DecodeOptions): Promise<Decoded> {
  const chunks = (): AsyncIterable<string> => textChunks(body, encoding, SET_ENCODING);
  const opened = await openCsv(chunks(), options);
  if (!opened) return NO_RECORDS;
  const { columns: expected = [] } = options;
  const { columns, start } = opened.layout;
  const decoded = await readWhole(body, () => opened.read(chunks(), { line: opened.firstLine, held: "" }, start));
  if (decoded.count === 0 && columns.length > 0 && expected.length > 0 && !columns.some((name) => expected.includes(name))) {
    throw new Undecodable(
      `The body has no rows, and its first line names none of the node's columns (${expected.slice(0, 10).join(", ")}).`,
    );
  }
  return { ...decoded, columns };
}
