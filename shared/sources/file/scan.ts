import { isRecord } from "../../core/exact.ts";
import { FILE_COLUMN } from "../../manifest/file/rules.ts";
import { Malformed, type RecordShape } from "../../records/shape.ts";
import { checkColumns, KeyMatcher } from "./columns.ts";
import type { Content } from "./content.ts";
import { type FileOptions, tablesOf, within } from "./formats/index.ts";
import type { Batch, Place, Table } from "./formats/table.ts";
import type { Speller } from "./spelling/speller.ts";
import { setHeadersAside, setUnitsAside, withoutTotals } from "./stray-rows.ts";

/** A place in one of a file's tables. `earlier` are the inferred columns of the tables before it, as they spelled them. */
export type Position = { readonly table: number; readonly place: Place; readonly earlier: readonly string[] };

export interface Scan {
  readonly name: string;
  readonly content: Content;
  readonly shape: RecordShape;
  readonly options: FileOptions;
  readonly speller: Speller;
  /** Gains the columns of each table that is opened. */
  readonly columns: Set<string>;
}

async function* checkedBatches({ name, shape, options }: Scan, table: Table, from?: Place): AsyncGenerator<Batch> {
  checkColumns(shape, table, options.csv?.header !== undefined);
  const keys = table.columns ? undefined : new KeyMatcher(shape);
  let isTop = !from && table.isText;
  const all = table.batches(from);
  for await (const batch of table.isText ? withoutTotals(all, options.warn) : all) {
    setHeadersAside(table, batch.records);
    if (isTop) setUnitsAside(batch.records);
    isTop = false;
    keys?.match(batch.records);
    for (const record of batch.records) if (isRecord(record) && !(record instanceof Malformed)) record[FILE_COLUMN] = name;
    yield batch;
  }
  const doubt = from ? undefined : keys?.check(table.label);
  if (doubt) options.warn(doubt);
}

/** One pass over a file, from its start or from a position. Each batch comes with the position after it. */
export async function* batchesOf(scan: Scan, from?: Position): AsyncGenerator<readonly [Batch, Position]> {
  let index = from?.table ?? 0;
  let earlier = from?.earlier ?? [];
  for (const column of earlier) scan.columns.add(column);
  const options = {
    ...scan.options,
    get expected(): string[] {
      return [...new Set([...scan.options.expected, ...earlier])];
    },
  };
  for await (const table of tablesOf(scan.name, scan.content, options, index)) {
    try {
      scan.speller.enter(table);
      for (const column of table.columns ?? []) scan.columns.add(column);
      for await (const batch of checkedBatches(scan, table, index === from?.table ? from.place : undefined)) {
        yield [batch, { table: index, place: batch.end, earlier }];
      }
    } catch (error) {
      throw within(table.label, error);
    }
    if (scan.shape.infer) earlier = [...new Set([...earlier, ...(table.columns ?? [])])];
    index++;
  }
}
