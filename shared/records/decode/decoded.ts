import type { Body } from "../../core/body.ts";
import { PenstockError } from "../../core/errors.ts";
import type { CsvOptions } from "../../manifest/records.ts";

export interface DecodeOptions {
  readonly format: "json" | "jsonl" | "csv" | "xml";
  readonly recordPath: readonly string[];
  /** As the source declared it. The default is UTF-8. */
  readonly charset?: string;
  readonly compression?: "gzip" | "zip";
  readonly csv?: CsvOptions;
  /** The records are the values of an object, and each gains its key under this name. */
  readonly keysAsRows?: string;
  /** For CSV: the keys that will be read. A header in another letter case or spacing is given these names. */
  readonly columns?: readonly string[];
  /** A folder for what an archive expands to. */
  readonly scratch: string;
}

export interface Decoded {
  /** The body is empty, or only white space. */
  readonly blank: boolean;
  /** All of it; for a huge body, with the records left out. CSV and JSON Lines have none. */
  readonly document: unknown;
  /** What is at `recordPath`. A blank body, and a page with no other non-null value (`{}`), count as "null". */
  readonly found: "records" | "null" | "absent";
  /** When `found` is "absent": the keys at the last step of the path that exists. */
  readonly keysThere: string[];
  /** The message of a SOAP Fault. */
  readonly fault?: string;
  /** For CSV: the header, as records are keyed. */
  readonly columns?: readonly string[];
  /** For CSV and JSON Lines: the line on which a record of one of the batches starts. */
  lineOf?(batch: readonly unknown[], index: number): number | undefined;
  readonly count: number;
  readonly last: unknown;
  /** Some may be `Malformed`. Each call starts again. */
  batches(): Iterable<unknown[]> | AsyncIterable<unknown[]>;
  /** Removes what decoding made. The body is still its caller's. */
  dispose(): Promise<void>;
}

/** The body is cut short or does not parse. Fetching it again may help. */
export class Undecodable extends Error {}

/** A body of nothing, and what each format's answer starts from. */
export const NO_RECORDS: Decoded = {
  blank: true,
  document: undefined,
  found: "null",
  keysThere: [],
  count: 0,
  last: undefined,
  batches: () => [],
  dispose: async () => {},
};

/** The most that a huge body may hold in one record, or beside its records. */
export const MAX_RECORD_BYTES = 64 * 1024 * 1024;

export function checkRecordSize(size: number, what: string, advice = ""): void {
  if (size <= MAX_RECORD_BYTES) return;
  throw new PenstockError("resource_exhausted", `${what} is over the limit of ${MAX_RECORD_BYTES >> 20} MB. ${advice}`.trim());
}

/** Decodes a body that was made on the way, and which therefore goes when the result does. */
export async function owning(body: Body, decode: (body: Body) => Promise<Decoded>): Promise<Decoded> {
  try {
    const decoded = await decode(body);
    return { ...decoded, dispose: () => decoded.dispose().finally(() => body.dispose()) };
  } catch (error) {
    await body.dispose();
    throw error;
  }
}
