import { PenstockError } from "../../../core/errors.ts";
import { isRecord } from "../../../core/exact.ts";
import type { Decoded } from "../../../records/decode/decoded.ts";
import { decode } from "../../../records/decode/index.ts";
import { JsonlReader } from "../../../records/decode/jsonl.ts";
import { type Batch, counted, type OpenTable, type TableOptions } from "./table.ts";
import { lineBatches, textOf } from "./text.ts";

const BATCH_RECORDS = 2000;

const blank = (): Error => new PenstockError("source_failed", "It is blank.");

function absent({ keysThere = [] }: Partial<Decoded>, { recordPath }: TableOptions): Error {
  const there = keysThere.length > 0 ? ` The keys there are: ${keysThere.slice(0, 50).join(", ")}.` : "";
  return new PenstockError("source_failed", `It has no records at recordPath [${recordPath.join(", ")}].${there}`);
}

export const openJsonl: OpenTable = async (content, options) => {
  const { label } = options;
  const text = await textOf(content, options);
  return {
    label,
    async *batches(from) {
      const reader = new JsonlReader(options);
      yield* lineBatches(text, label, from, (chunks, progress, isContinued) => {
        if (isContinued) progress.line--;
        return reader.read(chunks, progress);
      });
      if (!from && reader.isBlank) throw blank();
      if (!from && reader.absence) throw absent(reader.absence, options);
    },
  };
};

/** A document that was read with no `recordPath`, and has a list of records under `key`. */
export class Wrapper extends PenstockError {
  readonly document: object;
  readonly key: string;

  constructor(document: object, key: string) {
    const advice = `Set recordPath: [${JSON.stringify(key)}], or declare the object's own fields.`;
    super("source_failed", `It is one object, with a list of records under ${key}. ${advice}`);
    this.document = document;
    this.key = key;
  }
}

/** A document that only wraps its records would otherwise load as one row. */
function refuseWrapper({ document, count }: Decoded, { recordPath, expected }: TableOptions): void {
  if (count !== 1 || recordPath.length > 0 || !isRecord(document) || expected.some((key) => key in document)) return;
  const key = Object.entries(document).find(([, value]) => Array.isArray(value) && isRecord(value[0]))?.[0];
  if (key !== undefined) throw new Wrapper(document, key);
}

export const openJson: OpenTable = async (content, options) => {
  const { label, recordPath, scratch } = options;
  const text = await textOf(content, options);
  // Decoding refuses bytes that are not text too, but its advice is for an API.
  for await (const _ of text.chunks());
  const decoded = await decode(content, { format: "json", recordPath, charset: text.encoding, scratch });
  async function* batches(): AsyncGenerator<Omit<Batch, "end">> {
    if (decoded.blank) throw blank();
    if (decoded.found === "absent") throw absent(decoded, options);
    refuseWrapper(decoded, options);
    let count = 0;
    for await (const all of decoded.batches()) {
      for (let at = 0; at < all.length; at += BATCH_RECORDS) {
        const first = count + at + 1;
        yield { records: all.slice(at, at + BATCH_RECORDS), locate: (index) => `${label}, record ${first + index}` };
      }
      count += all.length;
    }
  }
  return { label, batches: (from) => counted(batches(), from), close: () => decoded.dispose() };
};
