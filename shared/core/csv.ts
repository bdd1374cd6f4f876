import { stringifyJson } from "./exact.ts";

export interface Grid {
  readonly headers: readonly string[];
  readonly rows: readonly (readonly unknown[])[];
}

const NUMBER = /^-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?$/;
const FORMULA = /^(?:\s*[=+\-@]|[\t\r])/;

export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? stringifyJson(value) : String(value);
}

/** Null is an empty cell, and empty text is `""`. Text that a spreadsheet would work out as a formula gets a leading `'`. */
function csvCell(value: unknown): string {
  const text = cellText(value);
  const safe = FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return value === "" || /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** Readers skip a blank line, so a lone null is quoted. */
export function csvLine(row: readonly unknown[]): string {
  return row.map(csvCell).join(",") || '""';
}

export function csvLines({ headers, rows }: Grid): string[] {
  return [headers, ...rows].map(csvLine);
}
