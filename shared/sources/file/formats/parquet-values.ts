// The library gives decimals as doubles and times to the millisecond. Here every value is kept exact.
import { isUtf8 } from "node:buffer";
import type { ParquetParsers, SchemaElement, SchemaTree } from "hyparquet";
import { isRecord, numberFrom, parseJson } from "../../../core/exact.ts";
import { dayText, instantText } from "../../../records/cast/calendar.ts";
import { decimalText } from "../../../records/cast/numbers.ts";
import type { Column } from "../../../records/shape.ts";

type Convert = (value: unknown) => unknown;

const MAX_PRECISION = 38;
const MICROS_IN = { MILLIS: 1000, MICROS: 1, NANOS: 0.001 };

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** A date beyond the calendar, such as `infinity`, is given as its number, which no date field takes. */
function orNumber<T>(text: (value: T) => string): (value: T) => string {
  return (value) => {
    const written = text(value);
    return written[4] === "-" ? written : String(value);
  };
}

export const PARSERS: Partial<ParquetParsers> = {
  timestampFromMilliseconds: orNumber((millis: bigint) => instantText(millis * 1000n)),
  timestampFromMicroseconds: orNumber(instantText),
  timestampFromNanoseconds: orNumber((nanos: bigint) => instantText(nanos / 1000n - (nanos % 1000n < 0n ? 1n : 0n))),
  dateFromDays: orNumber(dayText),
  jsonFromBytes: (bytes) => bytes && parseJson(bufferOf(bytes).toString()),
};

function digitsOf({ converted_type, logical_type, precision = MAX_PRECISION, scale = 0 }: SchemaElement): Digits | undefined {
  if (logical_type?.type === "DECIMAL") return { precision: logical_type.precision, scale: logical_type.scale };
  return converted_type === "DECIMAL" ? { precision, scale } : undefined;
}

interface Digits {
  readonly precision: number;
  readonly scale: number;
}

/** Hides from the library that a column is a decimal, so that it gives the digits as they are stored. */
export function withoutRounding(element: SchemaElement): SchemaElement {
  return digitsOf(element) ? { ...element, converted_type: undefined, logical_type: undefined } : element;
}

function timeUnit({ converted_type, logical_type }: SchemaElement): keyof typeof MICROS_IN | undefined {
  if (logical_type?.type === "TIME") return logical_type.unit;
  return converted_type === "TIME_MILLIS" ? "MILLIS" : converted_type === "TIME_MICROS" ? "MICROS" : undefined;
}

/** JSON has no bytes, long integers or infinities: they become text (base64, if it is none), exact numbers and words. */
function plain(value: unknown): unknown {
  if (typeof value === "bigint") return numberFrom(String(value));
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (value instanceof Uint8Array) return bufferOf(value).toString(isUtf8(value) ? "utf8" : "base64");
  if (Array.isArray(value)) return value.map(plain);
  return isRecord(value) ? mapValues(value, () => plain) : (value ?? null);
}

function mapValues(object: Record<string, unknown>, converter: (key: string) => Convert): object {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, converter(key)(value)]));
}

function leafConverter(element: SchemaElement): Convert {
  const digits = digitsOf(element);
  const unit = timeUnit(element);
  if (unit) return (value) => instantText(Math.floor(Number(value) * MICROS_IN[unit])).slice(11, -1);
  if (!digits) return plain;
  return (value) => {
    const whole =
      value instanceof Uint8Array
        ? BigInt.asIntN(value.length * 8, BigInt(`0x0${bufferOf(value).toString("hex")}`))
        : (value as number | bigint);
    return numberFrom(decimalText(whole, digits.scale));
  };
}

const needsCare = ({ element, children }: SchemaTree): boolean =>
  Boolean(digitsOf(element) ?? timeUnit(element)) || children.some(needsCare);

function groupConverter({ element, children }: SchemaTree): Convert {
  const kind = element.converted_type ?? element.logical_type?.type;
  const [first] = children as [SchemaTree];
  if (kind === "LIST") return converterOf(first.children.length === 1 ? (first.children[0] as SchemaTree) : first);
  const ofMap = kind === "MAP" && first.children[1] ? converterOf(first.children[1]) : undefined;
  const byName = new Map(children.map((child) => [child.element.name, converterOf(child)]));
  return (value) => mapValues(value as Record<string, unknown>, (key) => ofMap ?? byName.get(key) ?? plain);
}

export function converterOf(column: SchemaTree): Convert {
  if (!needsCare(column)) return plain;
  const one = column.children.length > 0 ? groupConverter(column) : leafConverter(column.element);
  const convert: Convert = (value) => {
    if (value === null || value === undefined) return null;
    return Array.isArray(value) ? value.map(convert) : one(value);
  };
  return convert;
}

/** A column's type, where its values would not show it. */
export function typeOf({ element, children }: SchemaTree): Pick<Column, "type" | "precision" | "scale"> | undefined {
  if (children.length > 0 || element.repetition_type === "REPEATED") return undefined;
  const digits = digitsOf(element);
  if (digits) return digits.precision > MAX_PRECISION ? { type: "string" } : { type: "decimal", ...digits };
  const kind = element.logical_type?.type ?? element.converted_type ?? element.type ?? "";
  if (kind === "DATE") return { type: "date" };
  if (/^TIMESTAMP|^INT96/.test(kind)) return { type: "datetime" };
  return /^FLOAT|^DOUBLE/.test(kind) ? { type: "number" } : undefined;
}
