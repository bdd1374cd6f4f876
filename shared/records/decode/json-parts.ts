import { randomUUID } from "node:crypto";
import { valueAt } from "../../core/paths.ts";
import { JsonScanner, SPAN_BYTES } from "./json-scanner.ts";

/** Parts double from here, so that little is wasted on a page that cannot be cut. */
const FIRST_PART_BYTES = 2 * 1024;
const STAND_IN = randomUUID();
const OPEN = Buffer.from("[");
const CLOSE = Buffer.from("]");
const COMMA = Buffer.from(",");

type Parse = (bytes: Buffer) => unknown;

function attempt(parse: Parse, ...pieces: Buffer[]): unknown {
  try {
    return parse(Buffer.concat(pieces));
  } catch {
    return undefined;
  }
}

/**
 * Parses records from `start` for as long as they can be cut off, and gives the place of the comma after the last. A cut is tried
 * where the first record's opening comes again, and the parser proves it: text that ends inside a record is no list of values.
 */
function leadingRecords(bytes: Buffer, start: number, parse: Parse): { records: unknown[]; end: number } {
  const opening = Buffer.concat([COMMA, bytes.subarray(start, bytes.indexOf(":", start) + 1)]);
  const records: unknown[] = [];
  let end = start - 1;
  for (let size = FIRST_PART_BYTES; ; size = Math.min(2 * size, SPAN_BYTES)) {
    const cut = bytes.indexOf(opening, end + size);
    const part = cut < 0 ? undefined : attempt(parse, OPEN, bytes.subarray(end + 1, cut), CLOSE);
    if (!Array.isArray(part) || part.length === 0) return { records, end };
    for (const record of part) records.push(record);
    end = cut;
  }
}

/** Gives or throws what `parse(bytes)` does, but parses a long array at `path` a span at a time. */
export function parseInParts(bytes: Buffer, path: readonly string[], parse: Parse): unknown {
  const start =
    bytes.length > SPAN_BYTES ? new JsonScanner(path, false).startOfRecords(bytes.subarray(0, SPAN_BYTES)) : undefined;
  if (start === undefined) return parse(bytes);
  const { records, end } = leadingRecords(bytes, start, parse);
  if (records.length === 0) return parse(bytes);
  const document = attempt(parse, bytes.subarray(0, start), Buffer.from(`"${STAND_IN}"`), bytes.subarray(end));
  const list = valueAt(document, path);
  // Only the whole text has a fault at its right position, and the right one of two values under one key.
  if (!Array.isArray(list) || list[0] !== STAND_IN) return parse(bytes);
  for (const record of records.concat(list.splice(0).slice(1))) list.push(record);
  return document;
}
