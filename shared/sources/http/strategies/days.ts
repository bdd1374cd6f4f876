import { PenstockError } from "../../../core/errors.ts";
import { DAY_MS, parseDuration, shiftDay } from "../../../manifest/date-format.ts";
import type { DayRange } from "../../source.ts";

const MOST_WINDOWS = 40_000;

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

export function lengthOf({ from, to }: DayRange): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
}

export function firstOfLastMonth(today: string): string {
  return `${addDays(`${today.slice(0, 8)}01`, -1).slice(0, 8)}01`;
}

export function laterOf(day: string, other: string | undefined): string {
  return other !== undefined && other > day ? other : day;
}

export function earlierOf(day: string, other: string | undefined): string {
  return other !== undefined && other < day ? other : day;
}

/** Windows of at most `step`, a duration of whole days, with no gap and no overlap. */
export function cut(range: DayRange, step: string | undefined): DayRange[] {
  const days = lengthOf(range);
  if (days < 1) return [];
  if (step === undefined) return [range];
  if ((days * DAY_MS) / parseDuration(step) > MOST_WINDOWS) {
    throw new PenstockError(
      "resource_exhausted",
      `${range.from} to ${range.to} makes more than ${MOST_WINDOWS} windows. Set a later StartDate, or a longer step.`,
    );
  }
  const windows: DayRange[] = [];
  for (let from = range.from, left = days; left > 0; ) {
    // No day follows the last of the year 9999.
    const length = Math.min(left, lengthOf({ from, to: shiftDay(range.from, step, windows.length + 1) }) - 1) || left;
    windows.push({ from, to: addDays(from, length - 1) });
    from = addDays(from, length);
    left -= length;
  }
  return windows;
}

/** From the first day of the first to the last day of the last. */
export function spanning(ranges: readonly DayRange[] = []): DayRange | undefined {
  const [first, last] = [ranges[0], ranges.at(-1)];
  return first && last && { from: first.from, to: last.to };
}
