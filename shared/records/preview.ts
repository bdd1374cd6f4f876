import { PenstockError } from "../core/errors.ts";
import { jsonOf } from "./cast/index.ts";
import { hidingFault } from "./hiding.ts";
import { Pipeline, type Sink } from "./pipeline.ts";
import type { RecordPage } from "./prepare.ts";
import type { Column, ParameterValues, RecordShape, Rejection } from "./shape.ts";

export interface Preview {
  columns: readonly Column[];
  /** By column name. A long integer is an `ExactNumber`; decimals, dates and datetimes are text. Delete markers are left out. */
  rows: Record<string, unknown>[];
  /** Raw records. */
  filtered: unknown[];
  rejected: (Rejection & { readonly record: unknown })[];
}

/** What a run would make of some pages. Messages are redacted, before values in them are cut short; the rest is the caller's to do. */
export async function preview(
  shape: RecordShape,
  pages: readonly RecordPage[],
  parameters: ParameterValues,
  redact: (text: string) => string = (text) => text,
): Promise<Preview> {
  const result: Preview = { columns: [], rows: [], filtered: [], rejected: [] };
  const sink: Sink = {
    columns(columns) {
      result.columns = columns;
    },
    row(cells, { isDelete }) {
      const entries = result.columns.map((column, index) => [column.name, jsonOf(column, cells[index] ?? null)]);
      if (!isDelete) result.rows.push(Object.fromEntries(entries));
    },
    reject(rejection, { kept }) {
      result.rejected.push({ ...rejection, record: kept });
    },
    filtered(records) {
      result.filtered = result.filtered.concat(records);
    },
  };
  const pipeline = await Pipeline.create(shape, parameters, sink, redact);
  pipeline.run({ records: [] });
  // The first reading settles inferred columns, so that the rows of the second all have them.
  for (let reading = shape.infer ? 0 : 1; reading < 2; reading++) {
    Object.assign(result, { rows: [], filtered: [], rejected: [] });
    for (const page of pages) pipeline.run(page);
  }
  const fault = hidingFault(shape, [Object.fromEntries(pipeline.preparer.sought)]);
  if (fault !== undefined) throw new PenstockError("failed_precondition", fault);
  return result;
}
