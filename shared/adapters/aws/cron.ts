// Scheduler's cron cannot say all that a five-field one can: a day of the month *or* of the week, or a time that the clocks skip.
// Its expression therefore covers every slot, sometimes with more, and `slotAt` picks out the firings that are slots.
import { Cron, CronPattern } from "croner";
import type { Schedule } from "../../ports/schedules.ts";

type Timing = Pick<Schedule, "cron" | "timezone">;

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const MAX_SPREAD_MINUTES = 5;

/** `flags` has an entry for each value of the field, from `first`. */
function field(flags: readonly number[], first: number): string {
  if (flags.every(Boolean)) return "*";
  const runs = flags.map((flag) => (flag ? "x" : " ")).join("");
  return [...runs.matchAll(/x+/g)]
    .map(({ index, 0: { length } }) => (length > 1 ? `${first + index}-${first + index + length - 1}` : first + index))
    .join(",");
}

/** The hours that the zone's clocks skip on some day of the coming year. */
function skippedHours(timeZone: string): number[] {
  const format = new Intl.DateTimeFormat("en", { timeZone, hour: "numeric", hourCycle: "h23" });
  const hourAt = (time: number): number => Number(format.format(time));
  const skipped: number[] = [];
  const start = Math.floor(Date.now() / DAY_MS) * DAY_MS;
  for (let day = start; day < start + 370 * DAY_MS; day += DAY_MS) {
    if (hourAt(day) === hourAt(day + DAY_MS)) continue;
    for (let time = day; time < day + DAY_MS; time += HOUR_MS) {
      if (hourAt(time + HOUR_MS) === (hourAt(time) + 2) % 24) skipped.push((hourAt(time) + 1) % 24);
    }
  }
  return skipped;
}

function dayFields(pattern: CronPattern): [string, string, string] {
  const month = field(pattern.month, 1);
  const byPosition = pattern.lastDayOfMonth || pattern.lastWeekday || pattern.nearestWeekdays.some(Boolean);
  if (pattern.starDOW && !byPosition) return [field(pattern.day, 1), month, "?"];
  // Sunday is 1.
  return pattern.starDOM ? ["?", month, field(pattern.dayOfWeek, 1)] : ["*", month, "?"];
}

export function schedulerExpression({ cron, timezone }: Timing): string {
  const pattern = new CronPattern(cron);
  const skipped = skippedHours(timezone).filter((hour) => pattern.hour[hour]);
  const hours = pattern.hour.map((flag, hour) => flag || Number(skipped.includes((hour + 23) % 24)));
  const days = skipped.includes(23) ? ["*", "*", "?"] : dayFields(pattern);
  return `cron(${field(pattern.minute, 0)} ${field(hours, 0)} ${days.join(" ")} *)`;
}

/** How late a slot may fire, so that connections with one schedule do not all start at once: a fifth of the way to the next. */
export function spreadMinutes(cron: string): number {
  const minutes = new CronPattern(cron).minute.flatMap((flag, minute) => (flag ? minute : []));
  const gaps = minutes.map((minute, index) => (minutes[index + 1] ?? (minutes[0] as number) + 60) - minute);
  return Math.min(MAX_SPREAD_MINUTES, Math.floor(Math.min(...gaps) / 5));
}

/** The slot that a firing stands for, if any. A time that the clocks skipped is made up for by the firing an hour on. */
export function slotAt({ cron, timezone }: Timing, firedAt: number): number | undefined {
  const schedule = new Cron(cron, { timezone });
  const minute = firedAt - (firedAt % MINUTE_MS);
  const earliest = minute - spreadMinutes(cron) * MINUTE_MS;
  for (let at = minute; at >= earliest; at -= MINUTE_MS) if (schedule.match(new Date(at))) return at;
  const moved = schedule.nextRun(new Date(firedAt - HOUR_MS));
  return moved && Number(moved) <= firedAt && !schedule.match(moved) ? Number(moved) : undefined;
}
