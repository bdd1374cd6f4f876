// A file that still begins with one of its first records has been mended or added to. Any other is a new export under an old name.
import { stringifyJson } from "../../core/exact.ts";
import { digest } from "../../core/json.ts";
import { FILE_COLUMN } from "../../manifest/file/rules.ts";
import { Malformed } from "../../records/shape.ts";

const HEAD_RECORDS = 3;

/** Short digests of the first records that could be read, with spaces between. */
export function headOf(records: readonly unknown[]): string {
  const first = records.filter((record) => !(record instanceof Malformed)).slice(0, HEAD_RECORDS);
  return first.map((record) => digest(stringifyJson({ ...(record as object), [FILE_COLUMN]: null })).slice(0, 10)).join(" ");
}

export function beginAlike(head = "", other = ""): boolean {
  return head !== "" && head.split(" ").some((record) => other.includes(record));
}
