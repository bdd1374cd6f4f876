import { PenstockError } from "../core/errors.ts";

export const DAY_MS = 86_400_000;
const [FIRST_DAY_MS, LAST_DAY_MS] = [Date.parse("0001-01-01"), Date.parse("9999-12-31")];

const DURATION =
  /^P(?=.)(?:(\d{1,3})Y)?(?:(\d{1,4})M)?(?:(\d{1,5})W)?(?:(\d{1,6})D)?(?:T(?=.)(?:(\d{1,7})H)?(?:(\d{1,9})M)?(?:(\d{1,9}(?:\.\d+)?)S)?)?$/;
const DURATION_UNITS_MS = [365 * DAY_MS, 30 * DAY_MS, 7 * DAY_MS, DAY_MS, 3_600_000, 60_000, 1000];

export function isDuration(iso: string): boolean {
  return DURATION.test(iso);
}

/** Milliseconds. A month counts as 30 days and a year as 365; `shiftDay` follows the calendar. */
export function parseDuration(iso: string): number {
  const parts = DURATION.exec(iso);
  if (!parts) throw new PenstockError("invalid_argument", `"${iso}" is not a duration. Write one such as P30D or PT5M.`);
  return Math.round(DURATION_UNITS_MS.reduce((sum, unit, index) => sum + unit * Number(parts[index + 1] ?? 0), 0));
}

/**
 * The day that is a duration later, so many times over, within the years 1 to 9999. A day that a month lacks becomes its last, and
 * hours are dropped.
 */
export function shiftDay(day: string, iso: string, times: number): string {
  const [years = 0, months = 0] = (DURATION.exec(iso) ?? []).slice(1).map((part) => Number(part ?? 0));
  const days = Math.floor(parseDuration(iso) / DAY_MS) - 365 * years - 30 * months;
  const date = new Date(day);
  const dayOfMonth = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + (12 * years + months) * times + 1, 0);
  date.setUTCDate(Math.min(dayOfMonth, date.getUTCDate()) + days * times);
  return new Date(Math.min(LAST_DAY_MS, Math.max(FIRST_DAY_MS, date.getTime()))).toISOString().slice(0, 10);
}

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  const format = offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  offsetFormats.set(timeZone, format);
  return format;
}

export function isTimezone(name: string): boolean {
  try {
    offsetAt(0, name);
    return true;
  } catch {
    return false;
  }
}

/** How far a zone's clocks are ahead of UTC at an instant, in milliseconds. */
function offsetAt(ms: number, timezone: string): number {
  // The first use of Intl loads its data, which costs as much as checking a whole manifest.
  if (timezone === "UTC") return 0;
  const [, sign, hours, minutes, seconds] = /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(offsetFormat(timezone).format(ms)) ?? [];
  if (!sign) return 0;
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds ?? 0));
}

/** Whether this is a real day, written `YYYY-MM-DD`. */
export function isDay(day: string): boolean {
  const ms = Date.parse(day);
  return !Number.isNaN(ms) && day.length === 10 && new Date(ms).toISOString().startsWith(`${day}T`);
}

/** When a zone's clocks reach a midnight, which is given as if it were UTC. Where they skip it, that is the instant they jump. */
function instantOfMidnight(midnight: number, timezone: string): number {
  const candidates = [midnight - DAY_MS, midnight + DAY_MS].map((near) => midnight - offsetAt(near, timezone));
  return Math.min(...candidates.filter((ms) => ms + offsetAt(ms, timezone) >= midnight));
}

/** The first instant of a `YYYY-MM-DD` day in a zone. */
export function startOfDay(day: string, timezone = "UTC"): number {
  return instantOfMidnight(Date.parse(day), timezone);
}

/** The last millisecond of a `YYYY-MM-DD` day in a zone. */
export function endOfDay(day: string, timezone = "UTC"): number {
  return instantOfMidnight(Date.parse(day) + DAY_MS, timezone) - 1;
}

const TOKEN = /\[([^\]]*)\]|YYYY|MM|DD|HH|mm|ss|SSS|X|x/g;

/** Where each token is in `Date.toISOString()`. */
const ISO_SLICES: Readonly<Record<string, readonly [number, number]>> = {
  YYYY: [0, 4],
  MM: [5, 7],
  DD: [8, 10],
  HH: [11, 13],
  mm: [14, 16],
  ss: [17, 19],
  SSS: [20, 23],
};

/** ISO 8601 in UTC, to the second. */
export const ISO_FORMAT = "YYYY-MM-DDTHH:mm:ssZ";

const LONGEST_FORMAT = 100;

export function formatLengthProblem(format: string): string | undefined {
  return format.length > LONGEST_FORMAT ? `a date format has at most ${LONGEST_FORMAT} characters` : undefined;
}

/** Why `formatInstant` cannot take this format. */
export function formatProblem(format: string): string | undefined {
  const hasToken = (): boolean => [...format.matchAll(TOKEN)].some(([, literal]) => literal === undefined);
  return formatLengthProblem(format) ?? (hasToken() ? undefined : "a date format needs a token: YYYY MM DD HH mm ss SSS, X or x");
}

/** Tokens: `YYYY MM DD HH mm ss SSS`, `X` (epoch seconds), `x` (milliseconds). Other text, and text in `[brackets]`, is kept. */
export function formatInstant(ms: number, format: string, timezone = "UTC"): string {
  const clock = new Date(ms + offsetAt(ms, timezone)).toISOString();
  return format.replace(TOKEN, (token, literal: string | undefined) => {
    if (literal !== undefined) return literal;
    const slice = ISO_SLICES[token];
    if (slice) return clock.slice(...slice);
    return String(Math.floor(token === "X" ? ms / 1000 : ms));
  });
}
