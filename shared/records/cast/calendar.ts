import type { Whole } from "./numbers.ts";

const DAY_SECONDS = 86_400;
/** 0001-01-01 and 9999-12-31, in days since 1970. */
const FIRST_DAY = -719_162;
const LAST_DAY = 2_932_896;
/** Microseconds are exact in a double until the year 2255. */
const SAFE_SECONDS = 9_007_199_253;
const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];

/** A date and time as it was written. Parsers fill one in place, so that reading a million allocates nothing. */
export class Clock {
  year = 0;
  month = 0;
  day = 0;
  hour = 0;
  minute = 0;
  second = 0;
  micros = 0;
  /** Minutes ahead of UTC. */
  offset = 0;

  setDate(year: number, month: number, day: number): void {
    this.year = year;
    this.month = month;
    this.day = day;
    this.hour = this.minute = this.second = this.micros = this.offset = 0;
  }

  /** The day as written, in days since 1970; `undefined` when there is no such day or time. */
  days(): number | undefined {
    const { year, month, day, hour, minute, second } = this;
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1) return undefined;
    if (hour < 0 || minute < 0 || second < 0 || minute > 59 || second > 60) return undefined;
    if (hour > 23 && (hour > 24 || minute + second + this.micros > 0)) return undefined;
    const leap = leapDaysOf(year);
    if (day > daysBefore(month + 1, leap) - daysBefore(month, leap)) return undefined;
    return firstOfYear(year) + daysBefore(month, leap) + day - 1;
  }

  /** Microseconds since 1970. */
  instant(): Whole | undefined {
    const days = this.days();
    if (days === undefined) return undefined;
    const seconds = days * DAY_SECONDS + this.hour * 3600 + (this.minute - this.offset) * 60 + this.second;
    if (Math.abs(seconds) < SAFE_SECONDS) return seconds * 1e6 + this.micros;
    return isInRange(seconds) ? BigInt(seconds) * 1_000_000n + BigInt(this.micros) : undefined;
  }

  /** Shows an instant as a clock `offset` minutes ahead of UTC would. */
  setInstant(micros: Whole, offset = 0): boolean {
    const [seconds, rest] = splitMicros(micros);
    if (!isInRange(seconds)) return false;
    const days = Math.floor((seconds + offset * 60) / DAY_SECONDS);
    const time = (seconds + offset * 60 - days * DAY_SECONDS) | 0;
    this.setDay(days);
    this.hour = (time / 3600) | 0;
    this.minute = ((time / 60) | 0) % 60;
    this.second = time % 60;
    this.micros = rest;
    this.offset = offset;
    return true;
  }

  /** Each guess is right, or one too low. */
  private setDay(days: number): void {
    let year = Math.floor((days - FIRST_DAY) / 365.2425) + 1;
    if (days >= firstOfYear(year + 1)) year++;
    const ordinal = days - firstOfYear(year);
    const leap = leapDaysOf(year);
    let month = (ordinal >> 5) + 1;
    if (ordinal >= daysBefore(month + 1, leap)) month++;
    this.setDate(year, month, ordinal - daysBefore(month, leap) + 1);
  }
}

const leapDaysOf = (year: number): number => (year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0);
const daysBefore = (month: number, leap: number): number => (DAYS_BEFORE_MONTH[month - 1] as number) + (month > 2 ? leap : 0);

/** In days since 1970. */
function firstOfYear(year: number): number {
  const past = year - 1;
  return FIRST_DAY + past * 365 + (past >> 2) - ((past / 100) | 0) + ((past / 400) | 0);
}

function isInRange(seconds: number): boolean {
  return seconds >= FIRST_DAY * DAY_SECONDS && seconds < (LAST_DAY + 1) * DAY_SECONDS;
}

function splitMicros(micros: Whole): [seconds: number, rest: number] {
  const seconds = typeof micros === "bigint" ? Number(micros / 1_000_000n) : Math.trunc(micros / 1e6);
  const rest = typeof micros === "bigint" ? Number(micros % 1_000_000n) : micros - seconds * 1e6;
  return rest < 0 ? [seconds - 1, (rest + 1e6) | 0] : [seconds, rest | 0];
}

const shown = new Clock();
const digit = (value: number, unit: number): number => 48 + (((value / unit) | 0) % 10);
const [DASH, COLON, T, Z] = [45, 58, 84, 90];

/** ISO 8601 in UTC, with as many decimals as it needs: none, three or six. Outside the years 1 to 9999 it is the number. */
export function instantText(micros: Whole): string {
  if (!shown.setInstant(micros)) return String(micros);
  const { year, month, day, hour, minute, second } = shown;
  // biome-ignore format: a line for each part
  const text = String.fromCharCode(
    digit(year, 1000), digit(year, 100), digit(year, 10), digit(year, 1), DASH,
    digit(month, 10), digit(month, 1), DASH,
    digit(day, 10), digit(day, 1), T,
    digit(hour, 10), digit(hour, 1), COLON,
    digit(minute, 10), digit(minute, 1), COLON,
    digit(second, 10), digit(second, 1), Z,
  );
  return shown.micros === 0 ? text : `${text.slice(0, -1)}.${String(shown.micros).padStart(6, "0").replace(/000$/, "")}Z`;
}

/** `count` units of so many microseconds. */
export function microsIn(count: number, unit: number): Whole {
  return Number.isSafeInteger(count * unit) ? count * unit : BigInt(count) * BigInt(unit);
}

/** Outside the years 1 to 9999 it is the number. */
export function dayText(days: number): string {
  return isInRange(days * DAY_SECONDS) ? instantText(microsIn(days, DAY_SECONDS * 1e6)).slice(0, 10) : String(days);
}
