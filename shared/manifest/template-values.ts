import { PenstockError } from "../core/errors.ts";
import { stringifyJson, textOf } from "../core/exact.ts";
import { childOf, valueAtDotted } from "../core/paths.ts";
import { endOfDay, formatInstant, isDay, startOfDay } from "./date-format.ts";
import type { Expression } from "./template-syntax.ts";

/** The values that templates can name. */
export interface Scope {
  readonly parameters?: Readonly<Record<string, unknown>>;
  readonly account?: { readonly id?: string };
  /** `token`, `signature`, and what was captured. */
  readonly auth?: Readonly<Record<string, unknown>>;
  /** Days, as `YYYY-MM-DD`. The `date` filter reads them in the zone, and gives the end the time 23:59:59. */
  readonly dateWindow?: { readonly start: string; readonly end: string; readonly timezone?: string };
  /** ISO 8601 text, or whole numbers. */
  readonly cursor?: { readonly start?: unknown; readonly end?: unknown };
  readonly stream_slice?: Readonly<Record<string, unknown>>;
  /** The keys of `stream_slice` whose values came from a list and not from the API. In a path they keep their slashes. */
  readonly listed?: readonly string[];
  readonly job?: { readonly id?: unknown };
  readonly node?: { readonly selectedFields?: string | readonly string[]; readonly fieldList?: readonly string[] };
  readonly page?: { readonly value?: unknown };
  readonly record?: unknown;
  /** The parts of a request that is being signed. */
  readonly request?: Readonly<Record<string, unknown>>;
}

export function nameOf({ scope, key }: Expression): string {
  return `{{ ${key ? `${scope}.${key}` : scope} }}`;
}

export function hasFilter({ filters }: Expression, name: string): boolean {
  return filters.some((filter) => filter.name === name);
}

function isUnset(value: unknown): boolean {
  return value === undefined || value === null || value === "";
}

/** An array is its items, joined by commas. */
export function joined(value: unknown, escapeItem: (text: string) => string = String): string {
  return Array.isArray(value) ? value.map((item) => escapeItem(textOf(item))).join(",") : escapeItem(textOf(value));
}

/** Going through UTF-8 turns a lone surrogate, on which `encodeURIComponent` throws, into U+FFFD. */
export function percentEncode(text: string): string {
  return /^[\w.~-]*$/.test(text) ? text : encodeURIComponent(Buffer.from(text).toString());
}

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|GMT)?(?:([+-]\d\d)(?::?(\d\d))?)?$/i;
/** As seconds this is past the year 5000, and as milliseconds it is in 1973. */
const LEAST_EPOCH_MS = 1e11;

function instantOf(text: string): number {
  if (/^\d{1,14}$/.test(text)) return Number(text) < LEAST_EPOCH_MS ? Number(text) * 1000 : Number(text);
  // `Date.parse` takes 30 February, and guesses at any spelling but one.
  const [, day = "", time, hours = "+00", minutes = "00"] = DATE_TIME.exec(text) ?? [];
  return isDay(day) ? Date.parse(`${day}T${time}${hours}:${minutes}`) : Number.NaN;
}

function formatDate(value: unknown, format: string, expression: Expression, scope: Scope): string {
  const text = textOf(value);
  const isWindow = expression.scope === "dateWindow";
  const timezone = isWindow ? scope.dateWindow?.timezone : undefined;
  const boundOfDay = isWindow && expression.key === "end" ? endOfDay : startOfDay;
  const ms = isDay(text) ? boundOfDay(text, timezone) : instantOf(text);
  if (Number.isNaN(ms)) {
    throw new PenstockError(
      "invalid_argument",
      `${nameOf(expression)} is not an ISO date or an epoch time, which the date filter needs.`,
    );
  }
  return formatInstant(ms, format, timezone);
}

/** An expression's value after its filters; `undefined` if it is empty or unset. A place that percent-encodes does so only once. */
export function evaluate(expression: Expression, scope: Scope, placeEncodes = false): unknown {
  const root = childOf(scope, expression.scope);
  let value = expression.literal ?? (expression.key ? valueAtDotted(root, expression.key) : root);
  if (isUnset(value)) value = undefined;
  else if (expression.scope === "node" && expression.key === "selectedFields" && !hasFilter(expression, "json"))
    value = joined(value);
  for (const { name, argument } of expression.filters) {
    if (name === "default") value ??= argument;
    else if (value === undefined) continue;
    else if (name === "date") value = formatDate(value, argument, expression, scope);
    else if (name === "json") value = stringifyJson(value);
    else if (name === "urlencode" && !placeEncodes) value = joined(value, percentEncode);
  }
  return value;
}
