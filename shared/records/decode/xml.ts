import type { Body } from "../../core/body.ts";
import { textOf } from "../../core/exact.ts";
import { valueAt } from "../../core/paths.ts";
import { readWhole } from "./batches.ts";
import { type Decoded, type DecodeOptions, NO_RECORDS } from "./decoded.ts";
import { explainAbsence } from "./select.ts";
import { textChunks } from "./text.ts";
import { XmlReader } from "./xml-reader.ts";

function faultIn(document: unknown): string | undefined {
  const fault = valueAt(document, ["Envelope", "Body", "Fault"]);
  if (fault === undefined) return undefined;
  const textAt = (...paths: string[][]): string => {
    const value = paths.map((path) => valueAt(fault, path)).find((found) => found !== undefined);
    return textOf(valueAt(value, ["#text"]) ?? value).trim();
  };
  const parts = [
    textAt(["faultcode"], ["Code", "Value"]),
    textAt(["faultstring"], ["Reason", "Text"]),
    textAt(["detail"], ["Detail"]),
  ];
  return parts.filter(Boolean).join(": ") || "The Fault gives no reason.";
}

/** XML cannot show an empty list, so the element that would hold the records counts as one when it has nothing in it. */
function explainNone(document: unknown, path: readonly string[]): Pick<Decoded, "found" | "keysThere"> {
  const holder = valueAt(document, path.slice(0, -1));
  const keys = typeof holder === "object" && holder !== null ? Object.keys(holder) : [];
  const isBare = typeof holder === "string" ? holder.trim() === "" : keys.every((key) => key.startsWith("@"));
  if ((holder !== undefined && isBare) || valueAt(document, path) !== undefined) return { found: "null", keysThere: [] };
  return { found: "absent", keysThere: explainAbsence(document, path, () => false).keysThere };
}

async function* readRecords(reader: XmlReader, chunks: AsyncIterable<string>): AsyncGenerator<unknown[]> {
  for await (const text of chunks) yield reader.write(text);
  reader.end();
}

export async function decodeXml(body: Body, encoding: string, { recordPath }: DecodeOptions): Promise<Decoded> {
  let first: XmlReader | undefined;
  const decoded = await readWhole(body, () => {
    const reader = new XmlReader(recordPath, body.buffer !== undefined);
    first ??= reader;
    return readRecords(reader, textChunks(body, encoding));
  });
  if (!first || first.isBlank) return NO_RECORDS;
  const { document } = first;
  return { ...decoded, document, fault: faultIn(document), ...(decoded.count === 0 && explainNone(document, recordPath)) };
}
