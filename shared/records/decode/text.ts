import { isUtf8 } from "node:buffer";
import type { Body } from "../../core/body.ts";
import { PenstockError } from "../../core/errors.ts";
import { Undecodable } from "./decoded.ts";

export const UTF_8 = "utf-8";

/** What is made from a piece this small is garbage before the collector has to move it. */
const PIECE_BYTES = 48 * 1024;

export function bomLength(bytes: Buffer): number {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
}

export async function headOf(body: Body): Promise<Buffer> {
  if (body.buffer) return body.buffer;
  for await (const chunk of body.stream()) return chunk;
  return Buffer.alloc(0);
}

/** The standard name of a body's encoding. A byte order mark wins over what was declared. */
export function encodingOf(head: Buffer, declared: string | undefined): string {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  if (bomLength(head) > 0 || !declared || declared === UTF_8) return UTF_8;
  try {
    return new TextDecoder(declared).encoding;
  } catch {
    // Servers declare such things as `binary` and `utf8mb4`.
    if (isUtf8(head)) return UTF_8;
    throw new PenstockError(
      "source_failed",
      `The character set ${JSON.stringify(declared)} is unknown. For CSV, set csv.encoding.`,
    );
  }
}

const NAME_IT = "The source must send valid text, or name its character set in Content-Type.";
export const SET_ENCODING = "Set csv.encoding to its character set, such as windows-1252.";

/** A body's text in pieces, without its byte order mark. Bytes that are not text are refused, with the advice. */
export async function* textChunks(body: Pick<Body, "stream">, encoding: string, advice = NAME_IT): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  function decode(chunk?: Buffer): string {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      const why = `not valid ${encoding}. ${advice}`;
      throw chunk ? new PenstockError("source_failed", `The text is ${why}`) : new Undecodable(`The text is cut short or ${why}`);
    }
  }
  for await (const chunk of body.stream()) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield decode(chunk.subarray(at, at + PIECE_BYTES));
  }
  yield decode();
}

export function countBreaks(text: string, newline: string, start: number, end: number): number {
  let count = 0;
  for (let at = text.indexOf(newline, start); at >= 0 && at < end; at = at + 1 < end ? text.indexOf(newline, at + 1) : -1)
    count++;
  return count;
}
