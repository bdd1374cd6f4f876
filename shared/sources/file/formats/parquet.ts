import { buffer } from "node:stream/consumers";
import {
  type AsyncBuffer,
  type ColumnData,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type RowGroup,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { messageOf, PenstockError } from "../../../core/errors.ts";
import { Pause } from "../../../core/pause.ts";
import { total } from "../../../core/total.ts";
import { recordBuilder } from "../../../records/decode/csv.ts";
import { nameColumns } from "../../../records/decode/csv-layout.ts";
import type { Content } from "../content.ts";
import { converterOf, PARSERS, typeOf, withoutRounding } from "./parquet-values.ts";
import { type Batch, counted, type OpenTable, type Place } from "./table.ts";

const BATCH_RECORDS = 2000;
/** A row group is read whole. */
const MAX_GROUP_BYTES = 1024 * 1024 * 1024;
/** Repeated values take next to nothing in the file, and a place each in memory. */
const MAX_GROUP_VALUES = 150_000_000;

function checkSize({ total_byte_size: bytes, columns }: RowGroup): void {
  const values = total(columns, ({ meta_data }) => Number(meta_data?.num_values ?? 0));
  if (bytes <= MAX_GROUP_BYTES && values <= MAX_GROUP_VALUES) return;
  const limit = values > MAX_GROUP_VALUES ? `${MAX_GROUP_VALUES} values` : "1 GB";
  throw new PenstockError("resource_exhausted", `A row group is over the limit of ${limit}. Write it with smaller groups.`);
}

function unreadable(error: unknown): never {
  if (error instanceof PenstockError || error instanceof Pause) throw error;
  throw new PenstockError("source_failed", `It is cut short, or is not Parquet that can be read (${messageOf(error)}).`);
}

function fileOf(content: Content): AsyncBuffer {
  return {
    byteLength: content.bytes,
    slice: async (start, end) => new Uint8Array(await buffer(content.stream(start, end))).buffer,
  };
}

/** Reads a group by columns, since an array for each row would take several times the memory. Gives the next row at each call. */
async function readGroup(file: AsyncBuffer, metadata: FileMetaData, rowStart: number, rowEnd: number): Promise<() => unknown[]> {
  const chunks: ColumnData[] = [];
  const onChunk = (chunk: ColumnData): void => void chunks.push(chunk);
  await parquetRead({ file, metadata, rowStart, rowEnd, compressors, parsers: PARSERS, utf8: false, onChunk });
  const cursors = parquetSchema(metadata).children.map(({ element: { name } }) => {
    const pages = chunks.filter(({ columnName }) => columnName === name).map(({ columnData }) => columnData);
    const rows = total(pages, ({ length }) => length);
    if (rows !== rowEnd - rowStart) throw new Error(`a row group has ${rows} of its ${rowEnd - rowStart} rows`);
    let [page, at] = [0, 0];
    return (): unknown => {
      while (at === pages[page]?.length) [page, at] = [page + 1, 0];
      return pages[page]?.[at++];
    };
  });
  return () => cursors.map((next) => next());
}

export const openTable: OpenTable = async (content, { label, expected }) => {
  const file = fileOf(content);
  const written = await parquetMetadataAsync(file, { parsers: PARSERS }).catch(unreadable);
  const { children } = parquetSchema(written);
  const metadata = { ...written, schema: written.schema.map(withoutRounding) };
  const columns = nameColumns(
    children.map(({ element }) => element.name),
    expected,
  );
  const converters = children.map(converterOf);
  const build = recordBuilder(columns, (value) => value ?? null);
  const recordOf = (cells: unknown[]): object => build(cells.map((cell, index) => converters[index]?.(cell)));

  async function* batches(from?: Place): AsyncGenerator<Batch> {
    let start = 0;
    for (const group of metadata.row_groups) {
      const first = start;
      start += Number(group.num_rows);
      if (start <= Math.max(first, from?.records ?? 0)) continue;
      checkSize(group);
      const nextRow = await readGroup(file, metadata, first, start).catch(unreadable);
      const rows = start - first;
      async function* slices(): AsyncGenerator<Omit<Batch, "end">> {
        for (let at = 0; at < rows; at += BATCH_RECORDS) {
          const locate = (index: number): string => `${label}, row ${first + at + index + 1}`;
          yield { records: Array.from({ length: Math.min(BATCH_RECORDS, rows - at) }, () => recordOf(nextRow())), locate };
        }
      }
      yield* counted(slices(), from, first);
    }
  }

  const types = children.flatMap((child, index) => {
    const type = typeOf(child);
    return type ? [[columns[index] as string, type] as const] : [];
  });
  return { label, columns, types: new Map(types), batches };
};
