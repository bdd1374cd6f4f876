import fc from "fast-check";
import { expect, test } from "vitest";
import { numberFrom, parseJson, stringifyJson, textOf } from "../../../shared/core/exact.ts";
import { coerceParameter } from "../../../shared/manifest/parameter-values.ts";
import { castOf } from "../../../shared/records/cast/index.ts";
import { decimalText, toDouble, toInteger } from "../../../shared/records/cast/numbers.ts";
import { kindOfDigits } from "../../../shared/records/infer.ts";
import { manifest, secret } from "../../support/documents.ts";
import { between, fuzz, oneOf, textFrom } from "../../support/fuzz.ts";
import { loaderWith } from "../../support/run.ts";

const digits = (most) => fc.oneof(textFrom("0123456789", most), textFrom("09", most), textFrom("0001", most));
const edge = fc.tuple(oneOf(2n ** 53n, 2n ** 63n, 10n ** 15n, 10n ** 38n), fc.bigInt(-3n, 3n)).map(([at, by]) => `${at + by}`);

/** A JSON number. */
const number = fc
  .tuple(
    oneOf("", "-"),
    fc.oneof(digits(22), edge),
    digits(22),
    fc.option(fc.oneof(between(-25, 25), between(-400, 400)), { freq: 2 }),
  )
  .map(
    ([sign, whole, fraction, power]) =>
      `${sign}${BigInt(whole)}${fraction && `.${fraction}`}${power === null ? "" : `e${power}`}`,
  );

/** The number times 10^scale; `undefined` if that is not whole. */
function exactly(text, scale) {
  const [, whole, fraction = "", power = 0] = /^(-?\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/.exec(text);
  const [all, shift] = [BigInt(whole + fraction), Number(power) + scale - fraction.length];
  const unit = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return all * unit;
  return all % unit === 0n ? all / unit : undefined;
}
const sameValue = (text, other) => expect(exactly(text, 500), text).toBe(exactly(other, 500));

/** As a JSON body gives it, and as a CSV does. */
const forms = (text) => [parseJson(`[${text}]`)[0], text];
const big = (whole) => (whole === undefined ? undefined : BigInt(whole));

test("an integer is BigInt's, or is refused when it has a fraction or more than 64 bits", () =>
  fuzz(2000, [number], (text) => {
    const whole = exactly(text, 0);
    const wanted = whole !== undefined && BigInt.asIntN(64, whole) === whole ? whole : undefined;
    for (const value of forms(text)) expect(big(toInteger(value))).toBe(wanted);
  }));

test("a decimal has every digit, or is refused", () =>
  fuzz(2000, [number, between(1, 38), between(0, 38)], (text, precision, most) => {
    const scale = Math.min(most, precision);
    const whole = exactly(text, scale);
    const wanted = whole !== undefined && whole ** 2n < 100n ** BigInt(precision) ? whole : undefined;
    for (const value of forms(text)) expect(big(castOf({ type: "decimal", precision, scale }, {})(value))).toBe(wanted);
    if (wanted !== undefined) sameValue(decimalText(wanted, scale), text);
  }));

test("a double is the nearest one", () =>
  fuzz(2000, [number], (text) => {
    for (const value of forms(text))
      expect(toDouble(value) + 0).toBe(Number.isFinite(Number(text)) ? Number(text) + 0 : Number.NaN);
  }));

test("a number keeps its value as text, as a parameter and through JSON, at any place in a body", () =>
  fuzz(2000, [number, between(0, 40)], (text, indent) => {
    sameValue(textOf(numberFrom(text)), text);
    sameValue(String(coerceParameter("N", { requiredType: "number" }, text).value), text);
    sameValue(stringifyJson(parseJson(`${" ".repeat(indent)}{"a":${text}}`).a), text);
  }));

test("a column is inferred as a double only when that changes no digit that was written", () =>
  fuzz(2000, [number], (text) => {
    if (kindOfDigits(text) !== "number") return;
    const significant = text.replace(/e.*|[-.]/g, "").replace(/^0+/, "").length || 1;
    const readings = [String(Number(text)), Number(text).toPrecision(significant)];
    expect(readings.map((reading) => exactly(reading, 500))).toContain(exactly(text, 500));
  }));

test("a number parameter is a number in a JSON body, however long and even if it is secret", async () => {
  const { api, loader } = await loaderWith(() => ({ data: [] }));
  const body = { id: "{{ parameters.Id }}", pin: "{{ parameters.Pin }}", code: "{{ parameters.Code }}" };
  const parameters = {
    Id: { requiredType: "number" },
    Pin: { ...secret, requiredType: "number" },
    Code: { requiredType: "string" },
  };
  const request = { method: "POST", path: "/{{ parameters.Id }}", body };
  await loader.completes(manifest(api, { request }, { parameters }), { Id: "9007199254740993", Pin: 12345678, Code: "12" });
  expect(api.requests).toMatchObject([{ path: "/9007199254740993", text: '{"id":9007199254740993,"pin":12345678,"code":"12"}' }]);
});
