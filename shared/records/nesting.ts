import { PenstockError } from "../core/errors.ts";
import { isRecord, MAX_JSON_DEPTH, stringifyJson } from "../core/exact.ts";

function isDeeper(value: unknown, levels: number): boolean {
  const parts = isRecord(value) ? Object.values(value) : value;
  return Array.isArray(parts) && (levels === 0 || parts.some((part) => isDeeper(part, levels - 1)));
}

/** The JSON text of a value that is to be stored. Only a text that is long enough to be too deep is looked into. */
export function storedJson(value: unknown): string {
  const json = stringifyJson(value);
  if (json.length <= 2 * MAX_JSON_DEPTH || !isDeeper(value, MAX_JSON_DEPTH)) return json;
  throw new PenstockError(
    "resource_exhausted",
    `A value is nested deeper than the limit of ${MAX_JSON_DEPTH} levels. Declare fields that leave it out.`,
  );
}
