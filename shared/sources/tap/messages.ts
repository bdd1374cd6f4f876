import { PenstockError } from "../../core/errors.ts";
import { isRecord, stringifyJson, tryParseJson } from "../../core/exact.ts";
import type { Json } from "../../core/json.ts";
import { Undecodable } from "../../records/decode/decoded.ts";
import { linesOf } from "../../records/decode/jsonl.ts";
import { textChunks, UTF_8 } from "../../records/decode/text.ts";
import { Malformed } from "../../records/shape.ts";
import type { Page } from "../source.ts";

/** How nearly every tap starts a record, so that the line need not be parsed until it is landed. */
const RECORD_START = /^\{\s*"type":\s*"RECORD",\s*"stream":\s*"([^"\\]*)"/;
const STREAM = /"stream":\s*"([^"\\]*)"/;

/** Output that ends within a character is left to be explained by how the tap ended, or by `checkEnd`. */
async function* textOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  try {
    yield* textChunks({ stream: () => chunks }, UTF_8, "The tap must write its output in UTF-8.");
  } catch (error) {
    if (!(error instanceof Undecodable)) throw error;
  }
}

function messageIn(line: string): Record<string, unknown> | undefined {
  const message = tryParseJson(line);
  return isRecord(message) && typeof message.type === "string" ? message : undefined;
}

/** A state with a number that a double would change is kept as its JSON text. An empty one is none. */
function stateOf(value: Record<string, unknown>): Json {
  if (Object.keys(value).length === 0) return null;
  const text = stringifyJson(value);
  const plain: Json = JSON.parse(text);
  return JSON.stringify(plain) === text ? plain : text;
}

export function stateText(state: Json | undefined): string | undefined {
  return typeof state === "string" || state === undefined ? state : JSON.stringify(state);
}

/** Sorts a tap's output by stream. What is taken is an entry: a line's number, a space, and the line. */
export class Sorter {
  /** The last that the tap gave; null if that was empty. */
  state: Json | undefined;
  #number = 0;
  #last = "";
  readonly #take: (stream: string | undefined, entry: string) => void;

  /** `take` gets no stream for a line that is no message and names none. */
  constructor(take: (stream: string | undefined, entry: string) => void) {
    this.#take = take;
  }

  /** `drain` holds the tap back. */
  async read(chunks: AsyncIterable<Buffer>, drain?: () => Promise<void>): Promise<void> {
    for await (const lines of linesOf(textOf(chunks), { line: 0, held: "" })) {
      for (const line of lines) this.#sort(line);
      await drain?.();
    }
  }

  /** Call it once the tap has ended well. */
  checkEnd(): void {
    if (!this.#last.startsWith("{") || messageIn(this.#last)) return;
    throw new PenstockError(
      "source_failed",
      `The tap's output is cut short in line ${this.#number}, although it exited with 0. Have it flush stdout before it ends.`,
    );
  }

  #sort(line: string): void {
    this.#number++;
    this.#last = line;
    const stream = RECORD_START.exec(line)?.[1];
    if (stream !== undefined) this.#take(stream, `${this.#number} ${line}`);
    else if (line.trim() !== "") this.#sortParsed(line);
  }

  #sortParsed(line: string): void {
    const message = messageIn(line);
    const type = String(message?.type).toUpperCase();
    if (type === "BATCH") {
      throw new PenstockError(
        "unimplemented",
        "The tap wrote a BATCH message, and only RECORD messages are read. Turn its batches off.",
      );
    }
    if (type === "STATE" && isRecord(message?.value)) this.state = stateOf(message.value);
    else if (!message || type === "RECORD" || type === "STATE" || "record" in message) {
      const stream = message ? message.stream : STREAM.exec(line)?.[1];
      this.#take(typeof stream === "string" ? stream : undefined, `${this.#number} ${line}`);
    }
  }
}

function recordIn(entry: string): unknown {
  const line = entry.slice(entry.indexOf(" ") + 1);
  const message = messageIn(line);
  if (!message) return new Malformed(line, "This is not a Singer message. A tap logs to stderr, and never to stdout.");
  const isWhole =
    isRecord(message.record) && typeof message.stream === "string" && String(message.type).toUpperCase() === "RECORD";
  return isWhole
    ? message.record
    : new Malformed(line, "A RECORD needs a stream and an object as its record, and a STATE an object as its value.");
}

export function pageOf(entries: readonly string[], fetchedAt: number): Page {
  const locate = (index: number): string => `line ${Number.parseInt(entries[index] ?? "", 10)} of the tap's output`;
  return { records: entries.map(recordIn), fetchedAt, locate };
}
