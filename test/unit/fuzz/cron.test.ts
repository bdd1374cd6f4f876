import fc from "fast-check";
import { expect, test } from "vitest";
import { nextSlots } from "../../../shared/connections/slots.ts";
import { lastSlot, slotAfter } from "../../../shared/core/cron.ts";
import { checkDocument } from "../../../shared/manifest/documents.ts";
import { connection, range } from "../../support/documents.ts";
import { between, fuzz, oneOf, padded, textFrom } from "../../support/fuzz.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];

/** A field's text, and the values that it stands for. */
function field(first, last, names = []) {
  const value = fc.oneof(between(first, last), between(last - 3, last));
  const spelled = (number, isNamed) => (isNamed && names[number - first]) || number;
  const stepped = (from, to, step) => range(from, to).filter((each) => (each - from) % step === 0);
  const item = fc.oneof(
    fc.tuple(value, fc.boolean()).map(([one, isNamed]) => ({ text: `${spelled(one, isNamed)}`, values: [one] })),
    between(2, last - first).map((step) => ({ text: `*/${step}`, values: stepped(first, last, step) })),
    fc.tuple(value, value, between(1, 5), fc.boolean()).map(([a, b, step, isNamed]) => {
      const [from, to] = [Math.min(a, b), Math.max(a, b)];
      return {
        text: `${spelled(from, isNamed)}-${spelled(to, isNamed)}${step > 1 ? `/${step}` : ""}`,
        values: stepped(from, to, step),
      };
    }),
  );
  const list = fc.array(item, { minLength: 1, maxLength: 2 });
  return fc.oneof(
    fc.constant({ text: "*", values: range(first, last) }),
    list.map((items) => ({
      text: items.map(({ text }) => text).join(),
      values: items.flatMap(({ values }) => values).sort((a, b) => a - b),
    })),
  );
}

const fields = fc.tuple(
  field(0, 59),
  field(0, 23),
  field(1, 31),
  field(1, 12, "JAN feb MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ")),
  field(0, 7, "SUN mon TUE WED THU FRI SAT".split(" ")),
);
const cronOf = (given) => given.map(({ text }) => text).join(" ");
const time = fc.oneof(between(Date.UTC(2026, 0), Date.UTC(2030, 0)), between(Date.UTC(2027, 1, 1), Date.UTC(2027, 2, 3)));

/** The first slot after a time that `isWanted`, by looking at every day of nine years. */
function search([minutes, hours, dates, months, weekdays], after, isWanted = (_) => true) {
  for (let day = after - (after % DAY); day < after + 9 * 366 * DAY; day += DAY) {
    const date = new Date(day);
    const [byDate, byWeekday] = [
      dates.values.includes(date.getUTCDate()),
      weekdays.values.some((each) => each % 7 === date.getUTCDay()),
    ];
    const isEither = dates.text !== "*" && weekdays.text !== "*";
    if (!months.values.includes(date.getUTCMonth() + 1) || !(isEither ? byDate || byWeekday : byDate && byWeekday)) continue;
    const slots = hours.values.flatMap((hour) => minutes.values.map((minute) => day + (hour * 60 + minute) * MINUTE));
    const slot = slots.find((each) => each > after && isWanted(each));
    if (slot) return slot;
  }
}

test("the next slot is the one that a search of the calendar finds", () =>
  fuzz(500, [fields, time], (given, after) => {
    const schedule = { cron: cronOf(given), timezone: "UTC" };
    const slot = search(given, after);
    expect(slotAfter(schedule, after), `${schedule.cron} after ${new Date(after).toISOString()}`).toBe(slot);
    if (slot) expect(lastSlot(schedule, slot, (search(given, slot) ?? slot + DAY) - 1)).toBe(slot);
  }));

test("a window leaves exactly the slots inside it", () =>
  fuzz(100, [fields, time, between(0, 1439), between(30, 1439)], (given, after, start, length) => {
    const clock = (minutes) => `${padded(Math.floor(minutes / 60) % 24)}:${padded(minutes % 60)}`;
    const timing = { schedule: cronOf(given), window: `${clock(start)}-${clock(start + length)}` };
    const wanted = search(given, after, (slot) => (slot / MINUTE - start) % 1440 < length);
    expect(nextSlots(timing, after, 1)[0], JSON.stringify(timing)).toBe(wanted);
  }));

test("any five fields are a schedule that has slots, or get a diagnostic", () => {
  const anyField = fc.oneof(oneOf("*", "1"), textFrom(["*", "0", "1", "7", "31", "99", "MON", "FEB", ...",/-"], 4));
  return fuzz(500, [fc.array(anyField, { minLength: 5, maxLength: 5 })], async (given) => {
    const schedule = given.join(" ");
    const { diagnostics } = await checkDocument(connection("shop", { connector: "acme", schedule }));
    if (diagnostics.length === 0) expect(nextSlots({ schedule }, Date.UTC(2027, 0), 2), schedule).toHaveLength(2);
  });
});
