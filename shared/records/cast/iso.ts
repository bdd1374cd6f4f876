import type { Clock } from "./calendar.ts";

const BEFORE_OFFSET = /^(?:UTC?|GMT)/;
const ZONE_HOURS = new Map(
  Object.entries({ "": 0, Z: 0, UT: 0, UTC: 0, GMT: 0, EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7 }),
);
const ANY_ISO =
  /^(\d{4})(-?)(\d\d)\2(\d\d)(?:[Tt ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)? ?([-+A-Za-z][-+:\w]*)?|([Zz]|[-+]\d\d:\d\d))?$/;
const RFC_2822 =
  /^(?:[a-z]{3}, *)?(\d\d?) +([a-z]{3}) +(\d{4}|\d\d) +(\d\d?):(\d\d)(?::(\d\d))?(?: +([-+:\w]+))?(?: +\([^)]*\))?$/i;
const MONTHS = "january february march april may june july august september october november december".split(" ");

/** Two digits; negative, even after a hundred times another pair is added, when they are not. */
function pair(text: string, at: number): number {
  const tens = text.charCodeAt(at) - 48;
  const units = text.charCodeAt(at + 1) - 48;
  return tens >>> 0 < 10 && units >>> 0 < 10 ? tens * 10 + units : -10_000;
}

/** The spellings that nearly all APIs use: `YYYY-MM-DD`, then perhaps `THH:mm:ss`, a fraction, and `Z` or an offset. */
function readUsual(text: string, clock: Clock): boolean {
  const { length } = text;
  if (length < 10 || text.charCodeAt(4) !== 45 || text.charCodeAt(7) !== 45) return false;
  clock.setDate(pair(text, 0) * 100 + pair(text, 2), pair(text, 5), pair(text, 8));
  if (length === 10) return true;
  const separator = text.charCodeAt(10);
  if (length < 19 || (separator !== 84 && separator !== 32) || text.charCodeAt(13) !== 58 || text.charCodeAt(16) !== 58)
    return false;
  clock.hour = pair(text, 11);
  clock.minute = pair(text, 14);
  clock.second = pair(text, 17);
  let at = 19;
  if (at < length && text.charCodeAt(at) === 46) {
    let unit = 100_000;
    for (at++; at < length && (text.charCodeAt(at) - 48) >>> 0 < 10; at++) {
      clock.micros += (text.charCodeAt(at) - 48) * unit;
      unit = (unit / 10) | 0;
    }
    if (at === 20) return false;
  }
  if (at === length) return true;
  return text.charCodeAt(at) === 90 ? at + 1 === length : readOffset(text, at, clock);
}

/** The rest of the text as `+HH`, `+HHmm` or `+HH:mm`. */
function readOffset(text: string, at: number, clock: Clock): boolean {
  const length = text.length - at;
  if (length !== 3 && length !== 5 && (length !== 6 || text.charCodeAt(at + 3) !== 58)) return false;
  const sign = text.charCodeAt(at);
  const minutes = length === 3 ? 0 : pair(text, text.length - 2);
  return (sign === 43 || sign === 45) && setOffset(clock, sign === 45, pair(text, at + 1), minutes);
}

function setOffset(clock: Clock, isBehind: boolean, hours: number, minutes: number): boolean {
  clock.offset = isBehind ? 0 - (hours * 60 + minutes) : hours * 60 + minutes;
  return hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60;
}

export function readZone(zone: string, clock: Clock): boolean {
  if (readOffset(zone, 0, clock)) return true;
  const hours = ZONE_HOURS.get(zone) ?? ZONE_HOURS.get(zone.toUpperCase());
  if (hours !== undefined) return setOffset(clock, hours < 0, Math.abs(hours), 0);
  return readOffset(zone.replace(BEFORE_OFFSET, ""), 0, clock);
}

/** For a few digits, this is quicker than `Number`. */
export function countOf(digits: string): number {
  let count = 0;
  for (let at = 0; at < digits.length; at++) count = count * 10 + digits.charCodeAt(at) - 48;
  return count;
}

export function microsOf(fraction: string): number {
  return countOf(fraction.slice(0, 6).padEnd(6, "0"));
}

/** 1 to 12 for an English name of at least three letters, else 0. */
export function monthOf(name: string): number {
  const start = name.toLowerCase();
  return MONTHS.findIndex((month) => month.startsWith(start)) + 1;
}

/** Two digits are a year from 1950 to 2049, as in RFC 2822. */
export function yearOf(digits: string): number {
  const year = countOf(digits);
  if (digits.length > 2) return year;
  return year + (year < 50 ? 2000 : 1900);
}

function setTime(clock: Clock, hour = "0", minute = "0", second = "0"): void {
  clock.hour = countOf(hour);
  clock.minute = countOf(minute);
  clock.second = countOf(second);
}

export function readIso(text: string, clock: Clock): boolean {
  if (readUsual(text, clock)) return true;
  const parts = ANY_ISO.exec(text.trim());
  if (!parts) return false;
  clock.setDate(Number(parts[1]), Number(parts[3]), Number(parts[4]));
  setTime(clock, parts[5], parts[6], parts[7]);
  clock.micros = microsOf(parts[8] ?? "");
  return readZone(parts[9] ?? parts[10] ?? "", clock);
}

export function readRfc2822(text: string, clock: Clock): boolean {
  const parts = RFC_2822.exec(text.trim());
  if (!parts) return false;
  const [, day = "", month = "", year = "", hour, minute, second, zone = ""] = parts;
  clock.setDate(yearOf(year), monthOf(month), countOf(day));
  setTime(clock, hour, minute, second);
  return readZone(zone, clock);
}
