import { type FileHandle, open } from "node:fs/promises";
import { PenstockError } from "../../core/errors.ts";
import { checkFormat } from "../../core/stored.ts";
import type { StoredFile } from "../copies.ts";
import { bucketOf, HEADER_BYTES } from "./segment.ts";

export interface Occurrence {
  /** Its place among the words that were asked for. */
  readonly word: number;
  /** The row's position in its data file. */
  readonly pos: number;
  /** Tells apart the chunks of a file. */
  readonly chunk: number;
  /** How many words the chunk has, and how many of them are this one. */
  readonly size: number;
  times: number;
}

class Numbers {
  at = 0;
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  next(): number {
    let number = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = this.bytes[this.at++] ?? 0;
      number |= (byte & 0x7f) << shift;
    }
    return number >>> 0;
  }
}

function postingsIn(bucket: Buffer, word: Buffer): Numbers | undefined {
  for (const entries = new Numbers(bucket); entries.at < bucket.length; ) {
    const length = entries.next();
    const start = entries.at;
    entries.at += length;
    const postings = entries.next();
    entries.at += postings;
    if (length === word.length && word.equals(bucket.subarray(start, start + length))) {
      return new Numbers(bucket.subarray(entries.at - postings, entries.at));
    }
  }
  return undefined;
}

async function read(handle: FileHandle, { key, bytes }: StoredFile, start: number, end: number): Promise<Buffer> {
  const buffer = start <= end && end <= bytes ? Buffer.alloc(end - start) : undefined;
  if (buffer && (await handle.read(buffer, 0, buffer.length, start)).bytesRead === buffer.length) return buffer;
  throw new PenstockError(
    "data_loss",
    `The search index's file ${key} is damaged. Remove it, and the next search writes it again.`,
  );
}

/** Where these words are, a batch at a time. Of the copy at `path`, it reads only the words' buckets and the chunks. */
export async function* lookUp(file: StoredFile, path: string, words: readonly string[]): AsyncGenerator<Occurrence[]> {
  const handle = await open(path);
  try {
    for (let start = 0, firstChunk = 0; start < file.bytes; ) {
      const part = (from: number, to: number): Promise<Buffer> => read(handle, file, start + from, start + to);
      const header = await part(0, HEADER_BYTES);
      checkFormat(header.readUInt32LE(0), `The search index's file ${file.key}`);
      const count = header.readUInt32LE(4);
      const bound = (bucket: number): number => header.readUInt32LE(8 + 4 * bucket);
      let chunks: Buffer | undefined;
      for (const [word, bytes] of words.map((text) => Buffer.from(text)).entries()) {
        const bucket = bucketOf(bytes, 0, bytes.length);
        const postings = postingsIn(await part(bound(bucket), bound(bucket + 1)), bytes);
        if (!postings) continue;
        chunks ??= await part(HEADER_BYTES, bound(0));
        const found: Occurrence[] = [];
        for (let at = 0; postings.at < postings.bytes.length; ) {
          at += postings.next();
          const last = found.at(-1);
          const chunk = firstChunk + at;
          if (last?.chunk === chunk) last.times++;
          else found.push({ word, pos: chunks.readUInt32LE(4 * at), chunk, size: chunks.readUInt8(4 * count + at), times: 1 });
        }
        yield found;
      }
      start += Math.max(HEADER_BYTES, header.readUInt32LE(HEADER_BYTES - 4));
      firstChunk += count;
    }
  } finally {
    await handle.close();
  }
}
