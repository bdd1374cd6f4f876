import fc from "fast-check";
import { expect, test } from "vitest";
import { schedulerExpression, slotAt, spreadMinutes } from "../../../shared/adapters/aws/cron.ts";
import { slotAfter } from "../../../shared/core/cron.ts";
import { firings } from "../../cloud/rehearsal/scheduler-cron.ts";

const DAY = 864e5;

/** The slots that the trigger would start, given Scheduler's firings. */
function slotsOnAws(timing, from, to) {
  const schedule = { ScheduleExpression: schedulerExpression(timing), ScheduleExpressionTimezone: timing.timezone };
  return [...new Set([...firings(schedule, from, to)].flatMap((at) => slotAt(timing, at) ?? []))];
}

function slotsLocally(timing, from, to) {
  const slots = [];
  for (let at = slotAfter(timing, from); at !== undefined && at <= to; at = slotAfter(timing, at)) slots.push(at);
  return slots;
}

test.each([
  ["0 6 * * *", "cron(0 6 * * ? *)"],
  ["*/15 9-17 * * 1-5", "cron(0,15,30,45 9-17 ? * 2-6 *)"],
  ["0 0 * * 0", "cron(0 0 ? * 1 *)"],
  ["0 0 * * 5-7", "cron(0 0 ? * 1,6-7 *)"],
  ["5 4 1,15 JAN-MAR *", "cron(5 4 1,15 1-3 ? *)"],
  ["0 6 1 * MON", "cron(0 6 * * ? *)"],
  ["0 6 L * *", "cron(0 6 * * ? *)"],
])("%s becomes %s", (cron, expression) => {
  expect(schedulerExpression({ cron, timezone: "UTC" })).toBe(expression);
});

test.each([
  ["0 * * * *", 5],
  ["30 6 * * 1", 5],
  ["*/15 * * * *", 3],
  ["*/5 * * * *", 1],
  ["2,58 * * * *", 0],
  ["* * * * *", 0],
])("%s may fire %i minutes late, and stands for its slot all the same", (cron, minutes) => {
  const timing = { cron, timezone: "UTC" };
  const slot = slotAfter(timing, Date.UTC(2027, 0, 4));
  expect(spreadMinutes(cron)).toBe(minutes);
  expect(slotAt(timing, slot + minutes * 60_000 + 59_000)).toBe(slot);
});

test("any schedule has the same slots on AWS as on a laptop", () => {
  const field = (...spellings) => fc.constantFrom(...spellings);
  const cron = fc.tuple(
    field("0", "59", "7,37"),
    field("*/7", "0", "22-23", "5,17"),
    field("*", "1", "28-31", "*/3", "L"),
    field("*", "1-2", "*/2"),
    field("*", "0", "7", "1-5", "SAT,SUN", "MON#1"),
  );
  const timezone = field("UTC", "Asia/Kolkata", "America/Los_Angeles");
  const [from, to] = [Date.UTC(2027, 0, 27), Date.UTC(2027, 1, 4)];
  const property = fc.property(cron, timezone, (fields, zone) => {
    const timing = { cron: fields.join(" "), timezone: zone };
    expect(slotsOnAws(timing, from, to)).toEqual(slotsLocally(timing, from, to));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  ["30 2 * * *", "America/New_York", "2027-03-14"],
  ["0 2 * * 0", "Europe/Berlin", "2027-03-28"],
  ["15 0 * * *", "America/Santiago", "2027-09-05"],
  ["30 1 * * *", "America/New_York", "2027-11-07"],
])("%s in %s has one slot on %s, when the clocks change", (cron, timezone, day) => {
  const [from, to] = [Date.parse(day) - 1.5 * DAY, Date.parse(day) + 1.5 * DAY];
  expect(slotsOnAws({ cron, timezone }, from, to)).toEqual(slotsLocally({ cron, timezone }, from, to));
});
