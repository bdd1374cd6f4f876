import { checkRecordSize, Undecodable } from "./decoded.ts";

/** Whole records and the commas between them, by their offsets in the body. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Scanned {
  /** The document with nothing between the brackets of its records. */
  readonly outside: Buffer;
  readonly brackets: "[]" | "{}";
  readonly spans: readonly Span[];
  readonly lastSpan: Buffer;
  readonly count: number;
}

interface Level {
  readonly isArray: boolean;
  /** In an array, the position being read. */
  index: number;
  /** In an object, the key being read. */
  key?: string;
}

/** V8 maps fresh memory for each string over 128 KB, and that takes a quarter as long as parsing it. */
export const SPAN_BYTES = 48 * 1024;
const QUOTE = 34;
const COMMA = 44;
const COLON = 58;
const BACKSLASH = 92;
const OPEN_ARRAY = 91;
/** Bit 5 is all that tells `[` from `{`, and `]` from `}`. */
const opens = (byte: number): boolean => (byte | 32) === 123;
const closes = (byte: number): boolean => (byte | 32) === 125;

/**
 * Finds the records at a path in UTF-8 JSON that arrives in pieces. It follows only strings and brackets: the rest of the syntax
 * is checked when the parts that it gives are parsed.
 */
export class JsonScanner {
  private readonly path: readonly string[];
  private readonly takesObject: boolean;
  private readonly levels: Level[] = [];
  private readonly outside: Buffer[] = [];
  private outsideBytes = 0;
  /** The bytes of the last string outside the records, if it is shallow enough to be a key on the path. */
  private string: number[] = [];
  private inString = false;
  private isEscaped = false;
  /** How deep within the records' brackets; 0 outside them. */
  private depth = 0;
  private offset = 0;
  private brackets: Scanned["brackets"] = "[]";
  private spans: Span[] = [];
  private spanStart = 0;
  private spanParts: Buffer[] = [];
  private commas = 0;

  constructor(path: readonly string[], takesObject: boolean) {
    this.path = path;
    this.takesObject = takesObject;
  }

  scan(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) at = this.depth > 0 ? this.scanRecords(chunk, at) : this.scanOutside(chunk, at);
    this.offset += chunk.length;
    if (this.depth > 0) checkRecordSize(this.offset - this.spanStart, "A record");
    checkRecordSize(this.outsideBytes, "What the body holds beside an array at recordPath", "Check recordPath.");
  }

  /** In place of `scan`: the offset after the bracket that opens the records, if it is within these first bytes. */
  startOfRecords(head: Buffer): number | undefined {
    const at = this.scanOutside(head, 0);
    return this.depth > 0 ? at : undefined;
  }

  finish(): Scanned {
    if (this.depth > 0) throw new Undecodable("The body is cut short: its records never end.");
    const lastSpan = Buffer.concat(this.spanParts);
    const count = this.commas > 0 || /[^ \t\r\n]/.test(lastSpan.toString("latin1")) ? this.commas + 1 : 0;
    return { outside: Buffer.concat(this.outside), brackets: this.brackets, spans: this.spans, lastSpan, count };
  }

  private scanOutside(chunk: Buffer, from: number): number {
    let at = from;
    while (at < chunk.length && this.depth === 0) this.readOutside(chunk[at++] as number, this.offset + at);
    this.outside.push(Buffer.from(chunk.subarray(from, at)));
    this.outsideBytes += at - from;
    return at;
  }

  private readOutside(byte: number, next: number): void {
    const level = this.levels[this.levels.length - 1];
    if (this.inString) {
      if (this.levels.length <= this.path.length && this.string.length < 10_000) this.string.push(byte);
      this.inString = this.isEscaped || byte !== QUOTE;
      this.isEscaped = !this.isEscaped && byte === BACKSLASH;
    } else if (byte === QUOTE) {
      this.inString = true;
      this.string = [QUOTE];
    } else if (opens(byte)) this.open(byte === OPEN_ARRAY, next);
    else if (closes(byte)) this.levels.pop();
    else if (byte === COMMA && level) level.index++;
    else if (byte === COLON && level && this.levels.length <= this.path.length) level.key = keyOf(this.string);
  }

  private open(isArray: boolean, next: number): void {
    const { levels, path } = this;
    if (levels.length > 100_000) throw new Undecodable("The body is nested more than 100,000 deep.");
    const isAtPath =
      levels.length === path.length &&
      levels.every((level, at) => (level.isArray ? String(level.index) : level.key) === path[at]);
    levels.push({ isArray, index: 0 });
    if (!isAtPath || !(isArray || this.takesObject)) return;
    // Of two values under one key the later counts, as it does for JSON.parse.
    this.brackets = isArray ? "[]" : "{}";
    this.spans = [];
    this.spanParts = [];
    this.spanStart = next;
    this.commas = 0;
    this.depth = 1;
  }

  /** Stops at the end of the chunk, or before the bracket that ends the records. */
  private scanRecords(chunk: Buffer, from: number): number {
    const { length } = chunk;
    let { depth, inString } = this;
    let at = this.isEscaped ? from + 1 : from;
    for (; at < length; at++) {
      if (inString) {
        while (at < length && chunk[at] !== QUOTE) at += chunk[at] === BACKSLASH ? 2 : 1;
        if (at >= length) break;
        inString = false;
        continue;
      }
      const byte = chunk[at] as number;
      if (byte === QUOTE) inString = true;
      else if (opens(byte)) depth++;
      else if (closes(byte) && --depth === 0) break;
      else if (byte === COMMA && depth === 1) this.passComma(this.offset + at);
    }
    this.depth = depth;
    this.inString = inString;
    this.isEscaped = at > length;
    this.spanParts.push(chunk.subarray(Math.max(from, this.spanStart - this.offset), at));
    if (depth === 0) this.spans.push({ start: this.spanStart, end: this.offset + at });
    return at;
  }

  private passComma(offset: number): void {
    this.commas++;
    if (offset - this.spanStart < SPAN_BYTES) return;
    this.spans.push({ start: this.spanStart, end: offset });
    this.spanStart = offset + 1;
    this.spanParts = [];
  }
}

function keyOf(bytes: readonly number[]): string | undefined {
  try {
    return JSON.parse(Buffer.from(bytes).toString());
  } catch {
    return undefined;
  }
}
