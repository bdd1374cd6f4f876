import { cellText, type Grid } from "../../shared/core/csv.ts";
import { ExactNumber } from "../../shared/core/exact.ts";
import { oneLine, widthOf } from "./text.ts";

export { cellText, type Grid };

/** From each header to its cell. */
export type Columns<T> = Readonly<Record<string, (item: T) => unknown>>;

/** A longer cell is shown whole, but does not widen the other rows. */
const WIDEST_COLUMN = 80;

export function gridOf<T>(items: readonly T[], columns: Columns<T>): Grid {
  const cells = Object.values(columns);
  return { headers: Object.keys(columns), rows: items.map((item) => cells.map((cell) => cell(item))) };
}

function isNumberOrEmpty(value: unknown): boolean {
  return value === null || value === undefined || typeof value === "number" || value instanceof ExactNumber;
}

/** Aligns the rows that it has measured, and their headers. */
export class Aligner {
  readonly #columns: { width: number; hasNumber: boolean; hasOther: boolean }[];

  constructor(headers: readonly string[]) {
    this.#columns = headers.map((header) => ({ width: widthOf(oneLine(header)), hasNumber: false, hasOther: false }));
  }

  measure(rows: Grid["rows"]): void {
    for (const [index, column] of this.#columns.entries()) {
      for (const row of rows) {
        const text = cellText(row[index]);
        column.width = Math.max(column.width, widthOf(oneLine(text)));
        if (!isNumberOrEmpty(row[index])) column.hasOther = true;
        else if (text !== "") column.hasNumber = true;
      }
    }
  }

  line(row: readonly unknown[], right?: (column: number) => boolean): string {
    const cells = this.#columns.map(({ width, hasNumber, hasOther }, index) => {
      const text = oneLine(cellText(row[index]));
      const gap = " ".repeat(Math.max(0, Math.min(width, WIDEST_COLUMN) - widthOf(text)));
      return (right?.(index) ?? (hasNumber && !hasOther)) ? gap + text : text + gap;
    });
    return cells.join("  ").trimEnd();
  }
}

/** Aligned lines, the header first. `right` says which columns to align right; those of numbers, by default. */
export function tableLines({ headers, rows }: Grid, right?: (column: number) => boolean): string[] {
  const aligner = new Aligner(headers);
  aligner.measure(rows);
  return [headers, ...rows].map((row) => aligner.line(row, right));
}
