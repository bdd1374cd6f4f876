// Turns rows' text into postings. Words of ASCII, which most are, never become strings.
import { appendFileSync, createReadStream } from "node:fs";
import { remembering } from "../../records/remember.ts";
import { SegmentBuilder } from "./segment.ts";
import { wordsOf } from "./words.ts";

const BLOCK_BYTES = 1024 * 1024;
const LINE_END = 10;
const ZERO = 48;
const NO_ROW = -1;

/** Each byte in lower case, or 0 if it is never part of a word. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte < 0x80 ? (wordsOf(String.fromCharCode(byte))[0]?.charCodeAt(0) ?? 0) : byte,
);

class Indexer {
  readonly #segments: SegmentBuilder;
  readonly #wordsOf = remembering((run) => wordsOf(run).map((word) => Buffer.from(word)));
  #position = NO_ROW;

  constructor(segments: SegmentBuilder) {
    this.#segments = segments;
  }

  /** Gives how many bytes it took: the rest may be the start of a word. */
  take(bytes: Buffer): number {
    let start = 0;
    let bits = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      const folded = FOLDED[byte] as number;
      if (folded !== 0) {
        bytes[at] = folded;
        bits |= byte;
        continue;
      }
      if (at > start) this.#addRun(bytes, start, at, bits < 0x80);
      start = at + 1;
      bits = 0;
      if (byte !== LINE_END) continue;
      this.#segments.endChunk();
      this.#position = NO_ROW;
    }
    return start;
  }

  #addRun(bytes: Buffer, start: number, end: number, isAscii: boolean): void {
    if (this.#position === NO_ROW) {
      this.#position = 0;
      for (let at = start; at < end; at++) this.#position = this.#position * 10 + (bytes[at] as number) - ZERO;
    } else if (isAscii) this.#segments.add(this.#position, bytes, start, end);
    else {
      for (const word of this.#wordsOf(bytes.toString("utf8", start, end)))
        this.#segments.add(this.#position, word, 0, word.length);
    }
  }
}

/** Writes the postings of a file in which each line is a row's position, a space and its text. */
export async function indexLines(from: string, to: string): Promise<void> {
  const segments = new SegmentBuilder((segment) => appendFileSync(to, segment));
  const indexer = new Indexer(segments);
  let rest = Buffer.alloc(0);
  for await (const block of createReadStream(from, { highWaterMark: BLOCK_BYTES })) {
    const bytes = Buffer.concat([rest, block]);
    rest = bytes.subarray(indexer.take(bytes));
  }
  segments.flush();
}
