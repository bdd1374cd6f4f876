import { type DuckDBTimestampValue, DuckDBTypeId, type DuckDBValueConverter, JsonDuckDBValueConverter } from "@duckdb/node-api";
import type { Json } from "../core/json.ts";

/** From DuckDB's `2026-03-01 10:00:00.000123`. */
const iso = (text: string): string => text.replace(/ (?=\d\d:)/, "T");

const MICROS_A_DAY = 86_400_000_000n;
const two = (number: number): string => (number < 10 ? `0${number}` : `${number}`);
/** Rows that follow each other are mostly of one day, and a `Date` costs more than all the rest. */
let last: { readonly day: bigint; readonly text?: string } | undefined;

function dayText(day: bigint): string | undefined {
  if (last?.day !== day) last = { day, text: new Date(Number(day) * 86_400_000).toJSON()?.slice(0, -13) };
  return last.text;
}

function instant({ micros }: DuckDBTimestampValue): string | undefined {
  const inDay = ((micros % MICROS_A_DAY) + MICROS_A_DAY) % MICROS_A_DAY;
  const day = dayText((micros - inDay) / MICROS_A_DAY);
  const fraction = Number(inDay) % 1e6;
  const seconds = (Number(inDay) - fraction) / 1e6;
  const digits = fraction === 0 ? "" : `.${String(1e6 + fraction).slice(1, fraction % 1000 === 0 ? 4 : 7)}`;
  return day && `${day}${two(Math.floor(seconds / 3600))}:${two(Math.floor(seconds / 60) % 60)}:${two(seconds % 60)}${digits}Z`;
}

/** Exact JSON: a whole number beyond 2^53 and a decimal are text, and times are ISO 8601 with their microseconds. */
export const toJson: DuckDBValueConverter<Json> = (value, type) => {
  if (value === null || typeof value === "string") return value;
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  switch (type.typeId) {
    case DuckDBTypeId.TIMESTAMP_TZ:
      return instant(value as DuckDBTimestampValue) ?? String(value);
    case DuckDBTypeId.TIMESTAMP:
    case DuckDBTypeId.TIMESTAMP_S:
    case DuckDBTypeId.TIMESTAMP_MS:
    case DuckDBTypeId.TIMESTAMP_NS:
      return iso(String(value));
    case DuckDBTypeId.INTERVAL:
      return String(value);
    default:
      return JsonDuckDBValueConverter(value, type, toJson as typeof JsonDuckDBValueConverter);
  }
};
