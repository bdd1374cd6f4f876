import fc from "fast-check";
import { expect, test } from "vitest";
import { Clock, dayText, instantText } from "../../../shared/records/cast/calendar.ts";
import { scaled, scaledText } from "../../../shared/records/cast/numbers.ts";
import { toInstant } from "../../../shared/records/time.ts";

const SEEDED = { seed: 1, numRuns: 5000 };

test("a number is scaled by arithmetic as it is by its digits", () => {
  const text = fc.stringMatching(/^-?\d{1,17}(\.\d{0,9})?$|^-?0\.0{0,12}\d{1,3}$|^\d{1,3}0{0,13}$/);
  const value = fc.oneof(text, text.map(Number), fc.double(), fc.maxSafeInteger());
  const [scale, digits] = [fc.oneof(fc.nat(9), fc.nat(38)), fc.integer({ min: 1, max: 38 })];
  fc.assert(
    fc.property(value, scale, digits, fc.constantFrom("refuse", "drop"), (given, ...rest) => {
      expect(scaled(given, ...rest)).toBe(scaledText(String(given), ...rest));
    }),
    SEEDED,
  );
});

test("the first and last days of every month are those of Date", () => {
  const clock = new Clock();
  const wrong = [];
  for (let year = 1; year <= 9999; year++) {
    for (let month = 0; month < 12; month++) {
      for (const [inMonth, day] of [
        [month, 1],
        [month + 1, 0],
      ]) {
        const date = new Date(0);
        date.setUTCFullYear(year, inMonth, day);
        clock.setInstant(BigInt(date.getTime()) * 1000n);
        if (clock.year !== year || clock.month !== month + 1 || clock.day !== date.getUTCDate()) wrong.push(date);
      }
    }
  }
  expect(wrong).toEqual([]);
});

test("every spelling of an instant gives that instant", () => {
  const date = fc.date({ min: new Date("0001-01-02"), max: new Date("9999-12-30"), noInvalidDate: true });
  fc.assert(
    fc.property(date, fc.integer({ min: -1439, max: 1439 }), (instant, offset) => {
      const local = new Date(instant.getTime() + offset * 60_000);
      const zone = (offset < 0 ? "-" : "+") + new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
      const packed = zone.replace(":", "");
      const [iso, millis] = [local.toISOString().slice(0, -1), instant.getTime()];
      const spellings = [
        [iso + zone],
        [iso + packed],
        [`${iso} GMT${packed}`],
        [`${local.toUTCString().slice(0, -4)}.${iso.slice(20)} ${packed}`, "ddd, DD MMM YYYY HH:mm:ss.SSS Z"],
        [`/Date(${millis}${packed})/`, "msDate"],
        [millis, "x"],
        [(millis / 1000).toFixed(3), "X"],
      ];
      const expected = instant.toISOString().replace(".000", "");
      expect(spellings.map((spelling) => instantText(toInstant(...spelling)))).toEqual(spellings.map(() => expected));
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

test.each([
  [Number.MAX_SAFE_INTEGER, "2255-06-05T23:47:34.740991Z"],
  [9_007_199_253_999_999, "2255-06-05T23:47:33.999999Z"],
  [-9_007_199_253_999_999, "1684-07-28T00:12:26.000001Z"],
  [-1, "1969-12-31T23:59:59.999999Z"],
])("%d microseconds are %s", (micros, text) => {
  expect([instantText(micros), instantText(BigInt(micros))]).toEqual([text, text]);
});

test("a day is written as Date writes it, and one beyond the calendar as its number", () => {
  fc.assert(
    fc.property(fc.integer({ min: -719_162, max: 2_932_896 }), (days) => {
      expect(dayText(days)).toBe(new Date(days * 86_400_000).toISOString().slice(0, 10));
    }),
    SEEDED,
  );
  expect([dayText(-719_163), dayText(2 ** 31 - 1), instantText(2n ** 63n - 1n)]).toEqual([
    "-719163",
    "2147483647",
    "9223372036854775807",
  ]);
});
