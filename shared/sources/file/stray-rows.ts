import { childOf } from "../../core/paths.ts";
import { Malformed, StrayRow } from "../../records/shape.ts";
import type { Batch, Table } from "./formats/table.ts";

const TOTAL = /^\s*(?:(?:grand )?totals?|sum|summe|gesamt(?:summe|ergebnis)?|totale?|totaal)\s*:?\s*$/i;

function cellsOfTotals(record: unknown): unknown[] | undefined {
  const cells = record instanceof Malformed ? [] : Object.values(record ?? {});
  const label = cells.find((cell) => cell !== null);
  return typeof label === "string" && TOTAL.test(label) ? cells : undefined;
}

/**
 * A spreadsheet often ends in a row of totals, which would double every sum. With empty cells beside its label it is plainly one,
 * and is set aside. Otherwise it is loaded, and `warn` is told.
 */
export async function* withoutTotals(batches: AsyncIterable<Batch>, warn: (message: string) => void): AsyncGenerator<Batch> {
  let held: Batch | undefined;
  for await (const batch of batches) {
    if (held) yield held;
    held = cellsOfTotals(batch.records.at(-1)) && batch;
    if (!held) yield batch;
  }
  if (!held) return;
  const last = held.records.length - 1;
  const record = held.records[last];
  if (cellsOfTotals(record)?.includes(null)) held.records[last] = new StrayRow(record, "It is a row of totals.");
  else warn(`${held.locate(last)} may be a row of totals. If it is, leave it out with a recordFilter.`);
  yield held;
}

/** Files that were joined end to end have a header each. */
export function setHeadersAside({ columns = [], header = [] }: Table, records: unknown[]): void {
  // The first cell may start with its file's byte order mark, so the second is the quick test.
  const [, second] = columns;
  if (second === undefined || header.length === 0) return;
  const repeats = (record: unknown, index: number): boolean =>
    String(childOf(record, columns[index] ?? "") ?? "").trim() === header[index]?.trim();
  for (let at = 0; at < records.length; at++) {
    const record = records[at] as Record<string, unknown>;
    if (record[second] !== header[1] || !header.every((_, index) => repeats(record, index))) continue;
    records[at] = new StrayRow(record, "It repeats the header.");
  }
}

/** Under the header there may be a row of units: mostly empty, with short labels such as `$` or `kg` where figures follow. */
export function setUnitsAside(records: unknown[]): void {
  const [units = [], ...rows] = records
    .slice(0, 4)
    .map((record) => (record instanceof Malformed ? [] : Object.values(record ?? {})));
  const filled = [...units.keys()].filter((index) => units[index] !== null);
  const isUnit = (index: number): boolean =>
    /^\D{1,8}$/.test(String(units[index])) && rows.every((cells) => /^\s*-?\d/.test(String(cells[index])));
  if (rows.length > 0 && units[0] === null && filled.length > 0 && filled.length * 2 <= units.length && filled.every(isUnit))
    records[0] = new StrayRow(records[0], "It is a row of units.");
}
