// A file of postings is a row of segments, each of which indexes the next chunks of a data file by itself:
//   header   32-bit numbers: the format, how many chunks, and where in the segment each bucket starts and the last one ends
//   chunks   the position of each one's row (32 bits), and then each one's number of words (8 bits)
//   buckets  for each word that hashes there: its length, its UTF-8, the length of its postings, and those
// A posting is how many chunks on from the last one the word occurs again. Lengths and postings are LEB128 numbers.
import { FORMAT } from "../../core/stored.ts";

const BUCKETS = 256;
export const HEADER_BYTES = 4 * (BUCKETS + 3);
/** A long row is cut into chunks of this many words, and ranks as its best one. */
const CHUNK_WORDS = 200;
/** No search is long enough to hold a longer word. */
const WORD_BYTES = 8192;

// A segment is full at any of these, which bounds the memory of indexing.
const POSTINGS = 1 << 21;
const WORDS = 1 << 18;
const TEXT_BYTES = 1 << 23;
const CHUNKS = 1 << 18;
const SLOTS = 2 * WORDS;

function hashOf(bytes: Uint8Array, start: number, end: number, seed: number): number {
  let hash = seed;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return hash ^ (hash >>> 15);
}

export const bucketOf = (bytes: Uint8Array, start: number, end: number): number => hashOf(bytes, start, end, 0x811c9dc5) >>> 24;

const lengthOf = (number: number): number => (number < 0x80 ? 1 : number < 0x4000 ? 2 : number < 0x200000 ? 3 : 4);

function putNumber(bytes: Uint8Array, start: number, number: number): number {
  let at = start;
  let rest = number;
  for (; rest >= 0x80; rest >>>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

/** Gathers chunks of words, and allocates nothing for any of them. */
export class SegmentBuilder {
  /** A hash table of the words' numbers, plus one. */
  readonly #slots = new Int32Array(SLOTS);
  /** Without it, a source could choose words that all want one slot. */
  readonly #seed = (Math.random() * 2 ** 30) | 0;
  readonly #text = new Uint8Array(TEXT_BYTES + CHUNK_WORDS * WORD_BYTES);
  // By word. `starts` is of its text, `lasts` the last chunk that has it, and `lengths` of its postings.
  readonly #starts = new Int32Array(WORDS + CHUNK_WORDS + 1);
  readonly #buckets = new Uint8Array(WORDS + CHUNK_WORDS);
  readonly #lasts = new Int32Array(WORDS + CHUNK_WORDS);
  readonly #lengths = new Int32Array(WORDS + CHUNK_WORDS);
  /** The words' numbers, chunk after chunk. */
  readonly #postings = new Int32Array(POSTINGS + CHUNK_WORDS);
  readonly #positions = new Uint32Array(CHUNKS);
  readonly #sizes = new Uint8Array(CHUNKS);
  #words = 0;
  #count = 0;
  #chunks = 0;
  #size = 0;
  readonly #write: (segment: Uint8Array) => void;

  constructor(write: (segment: Uint8Array) => void) {
    this.#write = write;
  }

  /** Adds the next word of the row at `position`. */
  add(position: number, bytes: Uint8Array, start: number, end: number): void {
    const word = this.#numberOf(bytes, start, Math.min(end, start + WORD_BYTES));
    this.#postings[this.#count++] = word;
    this.#lengths[word] = (this.#lengths[word] as number) + lengthOf(this.#chunks - (this.#lasts[word] as number));
    this.#lasts[word] = this.#chunks;
    this.#positions[this.#chunks] = position;
    if (++this.#size === CHUNK_WORDS) this.endChunk();
  }

  endChunk(): void {
    if (this.#size === 0) return;
    this.#sizes[this.#chunks++] = this.#size;
    this.#size = 0;
    const textBytes = this.#starts[this.#words] as number;
    if (this.#count >= POSTINGS || this.#words >= WORDS || textBytes >= TEXT_BYTES || this.#chunks === CHUNKS) this.flush();
  }

  /** Writes the chunks that have ended, and starts afresh. */
  flush(): void {
    const chunks = this.#chunks;
    const header = new Uint32Array(HEADER_BYTES / 4);
    const bounds = this.#bounds();
    header.set([FORMAT, chunks, ...bounds]);
    const segment = new Uint8Array(bounds[BUCKETS] as number);
    segment.set(new Uint8Array(header.buffer));
    segment.set(new Uint8Array(this.#positions.buffer, 0, 4 * chunks), HEADER_BYTES);
    segment.set(this.#sizes.subarray(0, chunks), HEADER_BYTES + 4 * chunks);
    this.#putPostings(segment, this.#putWords(segment, bounds));
    this.#write(segment);
    this.#slots.fill(0);
    this.#words = this.#count = this.#chunks = 0;
  }

  #numberOf(bytes: Uint8Array, start: number, end: number): number {
    const text = this.#text;
    let slot = hashOf(bytes, start, end, this.#seed) & (SLOTS - 1);
    for (let taken = this.#slots[slot] as number; taken !== 0; taken = this.#slots[slot] as number) {
      let known = this.#starts[taken - 1] as number;
      if ((this.#starts[taken] as number) - known === end - start) {
        let at = start;
        while (at < end && bytes[at] === text[known++]) at++;
        if (at === end) return taken - 1;
      }
      slot = (slot + 1) & (SLOTS - 1);
    }
    const word = this.#words++;
    let free = this.#starts[word] as number;
    for (let at = start; at < end; at++) text[free++] = bytes[at] as number;
    this.#starts[word + 1] = free;
    this.#slots[slot] = word + 1;
    this.#buckets[word] = bucketOf(bytes, start, end);
    this.#lasts[word] = this.#lengths[word] = 0;
    return word;
  }

  /** Where each bucket starts, and where the last one ends. */
  #bounds(): Uint32Array {
    const bounds = new Uint32Array(BUCKETS + 1);
    for (let word = 0; word < this.#words; word++) {
      const textBytes = (this.#starts[word + 1] as number) - (this.#starts[word] as number);
      const length = this.#lengths[word] as number;
      const next = (this.#buckets[word] as number) + 1;
      bounds[next] = (bounds[next] as number) + lengthOf(textBytes) + textBytes + lengthOf(length) + length;
    }
    bounds[0] = HEADER_BYTES + 5 * this.#chunks;
    for (let next = 1; next <= BUCKETS; next++) bounds[next] = (bounds[next] as number) + (bounds[next - 1] as number);
    return bounds;
  }

  /** Leaves room for each word's postings, and gives where that is. */
  #putWords(segment: Uint8Array, bounds: Uint32Array): Int32Array {
    const free = bounds.slice();
    const places = new Int32Array(this.#words);
    for (let word = 0; word < this.#words; word++) {
      const bucket = this.#buckets[word] as number;
      const end = this.#starts[word + 1] as number;
      let from = this.#starts[word] as number;
      let at = putNumber(segment, free[bucket] as number, end - from);
      while (from < end) segment[at++] = this.#text[from++] as number;
      places[word] = at = putNumber(segment, at, this.#lengths[word] as number);
      free[bucket] = at + (this.#lengths[word] as number);
    }
    return places;
  }

  #putPostings(segment: Uint8Array, places: Int32Array): void {
    const lasts = this.#lasts.fill(0, 0, this.#words);
    for (let chunk = 0, at = 0; chunk < this.#chunks; chunk++) {
      for (const end = at + (this.#sizes[chunk] as number); at < end; at++) {
        const word = this.#postings[at] as number;
        places[word] = putNumber(segment, places[word] as number, chunk - (lasts[word] as number));
        lasts[word] = chunk;
      }
    }
  }
}
