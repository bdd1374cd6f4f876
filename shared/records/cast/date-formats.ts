import { PenstockError } from "../../core/errors.ts";
import { textOf } from "../../core/exact.ts";
import type { Clock } from "./calendar.ts";
import { countOf, microsOf, monthOf, readZone, yearOf } from "./iso.ts";
import { scaled } from "./numbers.ts";

/** Fills the clock from a value, and says whether it could. */
export type DateReader = (value: unknown, clock: Clock) => boolean;

interface Token {
  readonly pattern: string;
  /** `false` refuses the value. */
  readonly read: (text: string, clock: Clock) => unknown;
}

const MOST_REPEATS = 3;
const MS_DATE = /^\/Date\((-?\d+)([-+]\d{4})?\)\/$/;
const PARTS = /\[([^\]]*)\]|YYYY|YY|MMMM|MMM|MM?|DD?|dddd?|HH?|hh?|mm|ss|S+|A|ZZ?|[\s\S]/g;

const short = (read: Token["read"]): Token => ({ pattern: "\\d{1,2}", read });
const hour = short((text, clock) => (clock.hour = countOf(text)));
const year = (digits: number): Token => ({ pattern: `\\d{${digits}}`, read: (text, clock) => (clock.year = yearOf(text)) });
const monthName: Token = { pattern: "[a-z]{3,9}", read: (text, clock) => (clock.month = monthOf(text)) };
const weekday: Token = { pattern: "[a-z]{3,9}", read: () => true };
const zone: Token = { pattern: "[-+]\\d\\d(?::?\\d\\d)?|[a-z]{1,3}", read: readZone };
const fraction: Token = { pattern: "\\d{1,9}", read: (text, clock) => (clock.micros = microsOf(text)) };
const meridiem: Token = {
  pattern: "[ap]m",
  read(text, clock) {
    if (clock.hour > 12) return false;
    clock.hour = (clock.hour % 12) + (/p/i.test(text) ? 12 : 0);
    return true;
  },
};

/** By a token's first letter, unless it is listed whole. */
const TOKENS = new Map<string, Token>([
  ["YYYY", year(4)],
  ["YY", year(2)],
  ["MMMM", monthName],
  ["MMM", monthName],
  ["M", short((text, clock) => (clock.month = countOf(text)))],
  ["D", short((text, clock) => (clock.day = countOf(text)))],
  ["dddd", weekday],
  ["ddd", weekday],
  ["H", hour],
  ["h", hour],
  ["mm", short((text, clock) => (clock.minute = countOf(text)))],
  ["ss", short((text, clock) => (clock.second = countOf(text)))],
  ["S", fraction],
  ["A", meridiem],
  ["Z", zone],
]);

interface Part {
  readonly text: string;
  readonly token: Token | undefined;
}

const isNumber = (part: Part | undefined): boolean => part?.token?.pattern.startsWith("\\d") === true;
const isFlexible = ({ text, token }: Part): boolean => text.length === 1 || token === fraction;

/** With nothing between numbers, only their widths say where one ends. So only one of them may vary, such as the `h` of `hmm`. */
function patternAt(parts: readonly Part[], index: number): string {
  const part = parts[index] as Part;
  if (!part.token) return part.text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const start = parts.findLastIndex((each, at) => at <= index && !isNumber(each)) + 1;
  const end = parts.findIndex((each, at) => at >= index && !isNumber(each));
  const run = parts.slice(start, end < 0 ? undefined : end);
  const flexible = run.filter(isFlexible);
  const rivals = flexible.filter((each) => each !== part && each.token !== fraction);
  const mayVary = run.length < 2 || (flexible.includes(part) && rivals.length === 0);
  const width = part.token === fraction ? part.text.length : 2;
  return `(${mayVary ? part.token.pattern : part.token.pattern.replace(/\{1,\d\}/, `{${width}}`)})`;
}

function tokenReader(format: string): DateReader {
  const written = Array.from(format.matchAll(PARTS), ([text, literal]): Part => {
    return { text: literal ?? text, token: literal === undefined ? (TOKENS.get(text) ?? TOKENS.get(text.charAt(0))) : undefined };
  });
  const tokens = written.flatMap(({ token }) => token ?? []);
  // Each repeat would multiply the ways that a value is tried.
  if (tokens.length > new Set(tokens).size + MOST_REPEATS) {
    throw new PenstockError(
      "invalid_argument",
      `The format ${format} repeats its tokens. Put text that is no token in [brackets].`,
    );
  }
  const source = written.map((_, index) => patternAt(written, index)).join("");
  const pattern = new RegExp(`^${source}$`, "i");
  const order = tokens.map(({ read }, index) => ({ read, group: index + 1 }));
  order.sort((a, b) => Number(a.read === meridiem.read) - Number(b.read === meridiem.read));
  return (value, clock) => {
    const parts = pattern.exec(textOf(value).trim());
    if (!parts) return false;
    clock.setDate(0, 1, 1);
    for (const { read, group } of order) if (read(parts[group] as string, clock) === false) return false;
    return true;
  };
}

function epochReader(scale: number): DateReader {
  return (value, clock) => {
    const micros = scaled(value, scale, 18, "drop");
    return micros !== undefined && clock.setInstant(micros);
  };
}

/** `/Date(1772400000000+0100)/`: the number is in UTC, and the offset only says which day it was for the writer. */
function readMsDate(value: unknown, clock: Clock): boolean {
  const parts = MS_DATE.exec(textOf(value).trim());
  const micros = scaled(parts?.[1], 3, 18);
  return micros !== undefined && readZone(parts?.[2] ?? "", clock) && clock.setInstant(micros, clock.offset);
}

const readers = new Map<string, DateReader>([
  ["X", epochReader(6)],
  ["x", epochReader(3)],
  ["msDate", readMsDate],
]);

export function formatReader(format: string): DateReader {
  const reader = readers.get(format) ?? tokenReader(format);
  readers.set(format, reader);
  return reader;
}
