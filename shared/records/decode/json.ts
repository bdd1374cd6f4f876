import { transcode } from "node:buffer";
import { type Body, spool } from "../../core/body.ts";
import { messageOf, PenstockError } from "../../core/errors.ts";
import { parseJson } from "../../core/exact.ts";
import { valueAt } from "../../core/paths.ts";
import { withoutRetry } from "./batches.ts";
import { type Decoded, type DecodeOptions, NO_RECORDS, owning, Undecodable } from "./decoded.ts";
import { parseInParts } from "./json-parts.ts";
import { JsonScanner, type Span } from "./json-scanner.ts";
import { recordsIn, select } from "./select.ts";
import { bomLength, textChunks, UTF_8 } from "./text.ts";

/** V8 quotes the text around a fault, and a secret that is cut short there could not be recognised and struck out. */
export function whyNotJson(error: unknown): string {
  return (
    messageOf(error).replace(/^(Unexpected token '.+?').*is not valid JSON$|^".*is not valid JSON$/s, "$1") || "Unexpected text"
  );
}

function textOf(bytes: Buffer): string {
  try {
    return transcode(bytes, "utf8", "utf16le").toString("utf16le");
  } catch {
    throw new Undecodable(
      "The body is cut short or is not valid UTF-8. Another character set must be named in its Content-Type.",
    );
  }
}

/** Gives `undefined` for nothing but white space. */
function parse(bytes: Buffer): unknown {
  const text = textOf(bytes);
  try {
    return /\S/.test(text) ? parseJson(text) : undefined;
  } catch (error) {
    throw new Undecodable(`The body is cut short or is not JSON (${whyNotJson(error)}).`);
  }
}

function decodeWhole(bytes: Buffer, { recordPath, keysAsRows }: DecodeOptions): Decoded {
  const document = parseInParts(bytes.subarray(bomLength(bytes)), recordPath, parse);
  return document === undefined ? NO_RECORDS : select(document, valueAt(document, recordPath), recordPath, keysAsRows);
}

async function* bytesOfSpans(body: Body, spans: readonly Span[]): AsyncGenerator<Buffer> {
  let offset = 0;
  let next = 0;
  let parts: Buffer[] = [];
  for await (const chunk of body.stream()) {
    const end = offset + chunk.length;
    for (let span = spans[next]; span && span.start < end; span = spans[++next]) {
      parts.push(chunk.subarray(Math.max(0, span.start - offset), span.end - offset));
      if (span.end > end) break;
      yield Buffer.concat(parts);
      parts = [];
    }
    offset = end;
  }
  if (next < spans.length) throw new PenstockError("source_failed", "The data became shorter while it was being read.");
}

/** One pass finds where the records are and that the body is whole; each later one parses them a span at a time. */
async function decodeHuge(body: Body, options: DecodeOptions): Promise<Decoded> {
  const scanner = new JsonScanner(options.recordPath, options.keysAsRows !== undefined);
  for await (const chunk of body.stream()) scanner.scan(chunk);
  const { outside, spans, count, brackets, lastSpan } = scanner.finish();
  const rest = decodeWhole(outside, options);
  if (count === 0) return rest;
  const [open, close] = [...brackets].map((bracket) => Buffer.from(bracket)) as [Buffer, Buffer];
  const recordsOf = (bytes: Buffer): unknown[] => {
    const records = recordsIn(parse(Buffer.concat([open, bytes, close])), options.keysAsRows) ?? [];
    if (records.length === 0) throw new Undecodable("The body is not JSON (a comma with no value after it).");
    return records;
  };
  async function* read(): AsyncGenerator<unknown[]> {
    for await (const bytes of bytesOfSpans(body, spans)) yield recordsOf(bytes);
  }
  return { ...rest, found: "records", count, last: recordsOf(lastSpan).at(-1), batches: () => withoutRetry(read()) };
}

export async function decodeJson(body: Body, encoding: string, options: DecodeOptions): Promise<Decoded> {
  if (encoding === UTF_8) {
    const { buffer } = body;
    return buffer ? decodeWhole(buffer, options) : decodeHuge(body, options);
  }
  async function* recoded(): AsyncGenerator<Buffer> {
    for await (const text of textChunks(body, encoding)) yield Buffer.from(text);
  }
  return owning(await spool(recoded(), options.scratch), (copy) => decodeJson(copy, UTF_8, options));
}
