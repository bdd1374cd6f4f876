import type { CsvOptions } from "../../manifest/records.ts";
import { looseName } from "../column-names.ts";
import { type Dialect, isBlankRow, parseRows } from "./csv-rows.ts";
import { Undecodable } from "./decoded.ts";

export interface Layout extends Dialect {
  readonly columns: string[];
  /** As it was written. There is none when the options name the columns. */
  readonly header?: string[];
  /** Where the first record starts in the text. */
  readonly start: number;
}

export interface Row {
  readonly cells: string[];
  readonly start: number;
  readonly end: number;
  readonly isUnclosed?: boolean;
}

/** Of two that fit as well, the earlier is taken. */
const DELIMITERS = [", ", ",", "; ", ";", "\t", "|"];
export const SAMPLE_ROWS = 40;

const filled = ({ cells }: Row): number => cells.filter((cell) => cell.trim() !== "").length;

function sampleRows(text: string, dialect: Dialect): Row[] {
  for (let size = 8192; ; size *= 4) {
    const rows: Row[] = [];
    const isEnd = size >= text.length;
    parseRows(text.slice(0, size), dialect, isEnd, (cells, start, end, fault) => {
      if (fault || !isBlankRow(cells)) rows.push({ cells: [...cells], start, end, isUnclosed: fault === "unclosedQuote" });
    });
    if (isEnd || rows.length >= SAMPLE_ROWS) return rows.slice(0, SAMPLE_ROWS);
  }
}

function usualWidth(rows: readonly Row[]): number {
  const widths = rows.map(({ cells }) => cells.length);
  const share = (width: number): number => widths.filter((other) => other === width).length;
  return widths.reduce((best, width) => (share(width) >= share(best) ? width : best), 0);
}

/** Counts the expected columns that a row names. */
export function matcherOf(expected: readonly string[]): (row: Row) => number {
  const wanted = new Set(expected.map(looseName));
  return ({ cells }) => new Set(cells.map(looseName).filter((name) => wanted.has(name))).size;
}

/** The header is the first row, unless those above it are plainly a title. */
export function headerIndex(rows: readonly Row[], matches: (row: Row) => number): number {
  const counts = rows.map(matches);
  const best = counts.indexOf(Math.max(...counts));
  const bestRow = rows[best];
  if (bestRow && matches(bestRow) > 0) {
    const isAbove = (row: Row): boolean => filled(row) < filled(bestRow) || (filled(row) === 1 && matches(row) === 0);
    if (rows.slice(0, best).every(isAbove)) return best;
  }
  if (usualWidth(rows) < 2) return 0;
  const isTitle = (row: Row, index: number): boolean => {
    const [first = ""] = row.cells;
    const standsApart = row.cells.length > 1 || /[\s=:]/.test(first) || row.end !== rows[index + 1]?.start;
    return filled(row) === 1 && first.trim() !== "" && matches(row) === 0 && standsApart;
  };
  const first = Math.max(
    0,
    rows.findIndex((row, index) => !isTitle(row, index)),
  );
  return headsGroups(rows.slice(first), matches) ? first + 1 : first;
}

/** Whether the first row only names groups of columns: it has gaps over a row of words, under which the figures start. */
function headsGroups([upper, lower, data]: readonly Row[], matches: (row: Row) => number): boolean {
  if (!upper || !lower || !data || matches(upper) > 0) return false;
  const hasFigures = ({ cells }: Row): boolean => cells.some((cell) => /^\s*-?\d/.test(cell));
  const hasGap = upper.cells.some((cell, index) => index > 0 && cell.trim() === "" && lower.cells[index]?.trim());
  return hasGap && filled(lower) >= filled(data) && !hasFigures(lower) && hasFigures(data);
}

/** Each cell of a header gets a name of its own, spelled as it is expected where that is plain. */
export function nameColumns(cells: readonly string[], expected: readonly string[]): string[] {
  const written = cells.map((cell, index) => cell.trim() || `column_${index + 1}`);
  const taken = new Set(written);
  const wanted = new Set(expected);
  const unmet = new Map(expected.filter((name) => !taken.has(name)).map((name) => [looseName(name), name]));
  const given = new Set<string>();
  return written.map((header) => {
    let name = wanted.has(header) ? header : (unmet.get(looseName(header)) ?? header);
    for (let repeat = 2; given.has(name) || (repeat > 2 && taken.has(name)); repeat++) name = `${header}_${repeat}`;
    given.add(name);
    return name;
  });
}

function afterLines(text: string, newline: string, count: number): number {
  let at = 0;
  for (let line = 0; line < count && at < text.length; line++) at = text.indexOf(newline, at) + 1 || text.length;
  return at;
}

/** Works out from the start of a CSV how its cells are separated, and where its header is. */
export function layoutOf(head: string, options: CsvOptions, expected: readonly string[]): Layout {
  const unquoted = head.slice(0, 65_536).replace(/"[^"]*("|$)/g, "");
  const newline = unquoted.includes("\r") && !unquoted.includes("\n") ? "\r" : "\n";
  const skipped = afterLines(head, newline, options.skipRows ?? 0);
  const matches = matcherOf(expected);
  const { header = true } = options;
  const opensQuotesBare = (spaced: string): boolean => head.includes(`${spaced.trim()}"`) && !head.includes(`${spaced}"`);
  const present = DELIMITERS.filter(
    (delimiter) => delimiter === "," || (unquoted.includes(delimiter) && !(delimiter.length > 1 && opensQuotesBare(delimiter))),
  );
  const readings = (options.delimiter === undefined ? present : [options.delimiter]).map((delimiter) => {
    const all = sampleRows(head.slice(skipped), { delimiter, newline });
    const rows = all.slice(header === true && options.skipRows === undefined ? headerIndex(all, matches) : 0);
    const first: Row = rows[0] ?? { cells: [], start: 0, end: 0 };
    const width = header === true ? first.cells.length : header === false ? usualWidth(rows) : header.length;
    const agreeing = rows.filter(({ cells }) => cells.length === width).length;
    const score = (header === true ? matches(first) * 1e9 : 0) + (width > 1 ? agreeing * 1e5 + width : Number(delimiter === ","));
    return { delimiter, first, width, score };
  });
  const { delimiter, first, width } = readings.reduce((best, reading) => (reading.score > best.score ? reading : best));
  if (header === true && first.isUnclosed)
    throw new Undecodable("The CSV is cut short, or a quote in its header is never closed.");
  if (header === true)
    return { delimiter, newline, columns: nameColumns(first.cells, expected), header: first.cells, start: skipped + first.end };
  const names = header === false ? Array.from({ length: width }, (_, index) => String(index)) : header;
  return { delimiter, newline, columns: nameColumns(names, []), start: skipped };
}
