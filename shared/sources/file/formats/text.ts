import { PenstockError } from "../../../core/errors.ts";
import { lineOf, type Progress } from "../../../records/decode/batches.ts";
import { bomLength, encodingOf, SET_ENCODING, textChunks, UTF_8 } from "../../../records/decode/text.ts";
import type { Content } from "../content.ts";
import { type Batch, counted, type Place, type TableOptions } from "./table.ts";

const HEAD_BYTES = 4096;

/** By their first bytes, in hex: files that are not text, and what to do with each. */
const BINARY: readonly (readonly [RegExp, string])[] = [
  [/^504b0304/, "is a zip or an xlsx file. Set compression: zip, or format: xlsx"],
  [/^1f8b/, "is compressed. Set compression: gzip"],
  [/^50415231/, "is Parquet. Set format: parquet"],
  [/^d0cf11e0/, "is an old Excel file, or one with a password. Save it as xlsx, with none"],
  [/^(?:fffe0000|0000feff)/, "is UTF-32. Save it as UTF-8"],
];

export interface Text {
  readonly encoding: string;
  readonly bom: number;
  /** From a byte at which a character starts. */
  chunks(start?: number): AsyncIterable<string>;
}

export async function firstBytes(content: Content): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of content.stream(0, Math.min(content.bytes, HEAD_BYTES))) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export function refuseBinary(head: Buffer): void {
  const advice = BINARY.find(([start]) => start.test(head.toString("hex", 0, 4)))?.[1];
  if (advice) throw new PenstockError("source_failed", `It ${advice}.`);
}

export async function textOf(content: Content, { csv }: TableOptions): Promise<Text> {
  const head = await firstBytes(content);
  refuseBinary(head);
  const encoding = encodingOf(head, csv?.encoding);
  if (!encoding.startsWith("utf-16") && head.subarray(0, 4).includes(0)) {
    throw new PenstockError(
      "source_failed",
      `It is not ${encoding} text. If it is UTF-16, set csv.encoding to utf-16le or utf-16be.`,
    );
  }
  return {
    encoding,
    bom: bomLength(head),
    chunks: (start) => textChunks({ stream: () => content.stream(start) }, encoding, SET_ENCODING),
  };
}

/** `read` is given text that starts with the line break before a place, or else at the start of the file. */
export function lineBatches(
  text: Text,
  label: string,
  from: Place | undefined,
  read: (chunks: AsyncIterable<string>, progress: Progress, isContinued: boolean) => AsyncIterable<unknown[]>,
): AsyncIterable<Batch> {
  // Starting at the line break keeps a U+FEFF at the start of a row from passing for a byte order mark.
  const start = from?.offset === undefined ? undefined : from.offset - 1;
  const progress = { line: from?.offset === undefined ? 1 : (from.line ?? 1), held: "" };
  let given = start ?? text.bom;
  let isOver = false;
  async function* measured(): AsyncGenerator<string> {
    for await (const chunk of text.chunks(start)) {
      given += Buffer.byteLength(chunk);
      yield chunk;
    }
    isOver = true;
  }
  async function* batches(): AsyncGenerator<Batch> {
    for await (const records of read(measured(), progress, start !== undefined)) {
      // Past the end, so that a last row with no line break is not entered in its middle.
      const offset = isOver ? given + 1 : given - Buffer.byteLength(progress.held);
      const end = { records: 0, offset, line: progress.line };
      if (records.length > 0) yield { records, locate: (index) => `${label}, line ${lineOf(records, index)}`, end };
    }
  }
  return text.encoding === UTF_8 ? batches() : counted(batches(), from);
}
