import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY_MS, endOfDay, isDay, parseDuration, shiftDay, startOfDay } from "../../../shared/manifest/date-format.ts";
import { render } from "../../../shared/manifest/templates.ts";
import { toDays, toInstant } from "../../../shared/records/time.ts";
import { addDays, cut } from "../../../shared/sources/http/strategies/days.ts";
import { between, fuzz, oneOf, padded, textFrom, unlessRefused } from "../../support/fuzz.ts";

const [FIRST, LAST] = [Date.parse("0001-01-01"), Date.parse("9999-12-31T23:59:59.999Z")];
const instant = fc.oneof(between(FIRST, LAST), between(0, 4e12), between(LAST - DAY_MS, LAST), between(FIRST, FIRST + DAY_MS));
const dayOf = (ms) => new Date(ms).toISOString().slice(0, 10);
const day = instant.map(dayOf);
const micros = (text, format?) => {
  const whole = toInstant(text, format);
  return whole === undefined ? undefined : BigInt(whole);
};

/** A date and time with parts that may be out of range, and what it means: `undefined` when there is no such time. */
const written = fc
  .tuple(
    ...[between(1971, 2100), between(0, 13), between(27, 32), between(0, 23), between(0, 60), between(0, 59)],
    ...[oneOf("T", " "), oneOf("", ".5", ".123", ".123456"), oneOf("", "Z", "+01", "-08", "+0530", "-09:30", " +02:00", " UTC")],
  )
  .map(([year, month, date, hour, minute, second, gap, fraction, zone]) => {
    const text = `${year}-${padded(month)}-${padded(date)}${gap}${padded(hour)}:${padded(minute)}:${padded(second)}${fraction}${zone}`;
    const clock = new Date(Date.UTC(year, month - 1, date, hour, minute, second));
    const [, sign = "+", hours = 0, minutes = 0] = /([-+])(\d\d):?(\d\d)?/.exec(zone) ?? [];
    const ms = clock - Number(`${sign}60000`) * (hours * 60 + Number(minutes));
    const isReal = clock.getUTCMonth() === month - 1 && clock.getUTCMinutes() === minute;
    return { text, micros: isReal ? BigInt(ms) * 1000n + BigInt(fraction.slice(1).padEnd(6, "0")) : undefined };
  });

test("a field reads each spelling of a time, and no day that does not exist", () =>
  fuzz(2000, [written], (time) => expect(micros(time.text)).toBe(time.micros)));

test("the date filter reads the same times as a field", () =>
  fuzz(2000, [written], async (time) => {
    const rendered = await unlessRefused(() => render("{{ record.at | date: x }}", { record: { at: time.text } }, "text"));
    expect(rendered).toBe(time.micros && String(time.micros / 1000n));
  }));

const MONTHS = "January February March April May June July August September October November December".split(" ");

function format(ms, pattern) {
  const [Y, M, D, H, m, s, S] = new Date(ms).toISOString().match(/\d+/g);
  const [h, name] = [((Number(H) + 11) % 12) + 1, MONTHS[M - 1]];
  const parts = { YYYY: Y, MMMM: name, MMM: name.slice(0, 3), MM: M, M: +M, DD: D, D: +D, HH: H, H: +H, hh: padded(h), h };
  return pattern.replace(
    /YYYY|M+|D+|H+|h+|mm|ss|SSS|A/g,
    (token) => ({ ...parts, mm: m, ss: s, SSS: S, A: H < 12 ? "am" : "PM" })[token],
  );
}

test("a time that is written in a format is read back in it, with or without separators", () => {
  const gap = oneOf("", "", "/", " ", ".");
  const date = fc.tuple(fc.shuffledSubarray([0, 1, 2], { minLength: 3 }), oneOf("MM", "M", "MMM", "MMMM"), oneOf("DD", "D"), gap);
  return fuzz(
    2000,
    [instant, date, oneOf("", " ", "_"), oneOf("HH", "H", "hh", "h"), gap],
    (ms, [order, month, days, dateGap], between, hour, timeGap) => {
      const pattern = [
        order.map((at) => ["YYYY", month, days][at]).join(dateGap),
        [hour, "mm", "ss", "SSS"].join(timeGap) + (/h/.test(hour) ? " A" : ""),
      ].join(between);
      const isAmbiguous = pattern
        .replace(/M{3,}|SSS/g, " ")
        .split(/[^YMDHhms]/)
        .some((run) => run.replace(/(.)\1+/g, "").length > 1);
      const read = micros(format(ms, pattern), pattern);
      if (read !== undefined || !isAmbiguous) expect(read, `${format(ms, pattern)} as ${pattern}`).toBe(BigInt(ms) * 1000n);
    },
  );
});

test.each([
  ["20260301 105 PM", "YYYYMMDD hmm A", "2026-03-01T13:05Z"],
  ["20260301 9:05", "YYYYMMDD H:mm", "2026-03-01T09:05Z"],
  ["2026111", "YYYYMD", undefined],
])("%s as %s is %s", (text, pattern, iso) => expect(toInstant(text, pattern)).toBe(iso && Date.parse(iso) * 1000));

test("any text, in any format, is a time of the years 1 to 9999 or is refused", () => {
  const pattern = fc.option(
    fc.oneof(oneOf("X", "x", "msDate"), textFrom(["YYYY", "YY", "MM", "M", "D", "H", "S", "Z", "A", "ddd", ..."[]-(\\*"])),
    { nil: undefined },
  );
  const text = textFrom(["2026", "0000", "9999", "12", "31", "1", "e", "/Date(", ")/", "Mar", "pm", ..."-+:.TZ "], 12);
  return fuzz(3000, [text, pattern], async (value, given) => {
    const [time, days] = [await unlessRefused(() => micros(value, given)), await unlessRefused(() => toDays(value, given))];
    for (const ms of [Number(time ?? 0) / 1000, (days ?? 0) * DAY_MS]) expect(ms >= FIRST && ms <= LAST + 1).toBe(true);
  });
});

const part = (letter, most) =>
  fc
    .option(fc.oneof(between(0, 40), between(0, most)), { freq: 2 })
    .map((count) => ({ count: count ?? 0, text: count === null ? "" : count + letter }));
const duration = fc
  .tuple(part("Y", 999), part("M", 9999), part("W", 99_999), part("D", 999_999))
  .filter((parts) => parts.some(({ count }) => count > 0));
const iso = (parts) => `P${parts.map(({ text }) => text).join("")}`;

test("a duration moves a day as the calendar does, and no further than the years 1 to 9999", () =>
  fuzz(1000, [day, duration, oneOf(1, -1, 3)], (from, parts, times) => {
    const [years, months, weeks, days] = parts.map(({ count }) => count);
    expect(parseDuration(iso(parts))).toBe((years * 365 + months * 30 + weeks * 7 + days) * DAY_MS);
    const [year, month, date] = from.split("-").map(Number);
    const inMonth = (at, of) => new Date(0).setUTCFullYear(year + years * times, month - 1 + months * times + at, of);
    const ms = Math.min(inMonth(0, date), inMonth(1, 0)) + (weeks * 7 + days) * times * DAY_MS;
    expect(shiftDay(from, iso(parts), times)).toBe(dayOf(Math.min(LAST, Math.max(FIRST, ms))));
  }));

test("windows cover a range with no gap and no overlap", () =>
  fuzz(300, [instant, between(0, 400), duration], (ms, days, step) => {
    const range = { from: dayOf(ms), to: dayOf(Math.min(LAST, ms + days * DAY_MS)) };
    const windows = cut(range, iso(step));
    expect(windows.every(({ from, to }) => isDay(from) && isDay(to) && from <= to)).toBe(true);
    expect(windows.map(({ from }) => from)).toEqual([range.from, ...windows.slice(0, -1).map(({ to }) => addDays(to, 1))]);
    expect(windows.at(-1).to).toBe(range.to);
  }));

test("every day has a start and an end, about 24 hours apart", () =>
  fuzz(300, [day, oneOf("UTC", "Asia/Tokyo", "America/Lima")], (given, zone) => {
    expect(Math.abs(endOfDay(given, zone) + 1 - startOfDay(given, zone) - DAY_MS)).toBeLessThanOrEqual(DAY_MS / 24);
  }));
