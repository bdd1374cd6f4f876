import { ExactNumber } from "../../core/exact.ts";

/** A 64-bit or wider integer: a number while that is exact. */
export type Whole = number | bigint;

const NUMERIC = /^([-+]?)(?:(\d+)(?:\.(\d*))?|\.(\d+))(?:[eE]([-+]?\d+))?$/;
const GROUPED = {
  ".": /^[-+]?[1-9]\d{0,2}(?:(?:[,'’ \u00a0\u202f]\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d*)?$/,
  ",": /^[-+]?[1-9]\d{0,2}(?:[.'’ \u00a0\u202f]\d{3})+(?:,\d*)?$/,
};
const INT64_MAX = 2n ** 63n - 1n;
const INT64_MIN = -(2n ** 63n);

function numericText(value: unknown): string | undefined {
  if (typeof value === "string") return value.trim();
  if (value instanceof ExactNumber) return value.text;
  return typeof value === "number" || typeof value === "bigint" ? String(value) : undefined;
}

/** Each is exact, up to the 22nd. */
const POWERS = Array.from({ length: 39 }, (_, power) => Number(`1e${power}`));

/** The value times 10^scale, if that has at most `digits` digits. A fraction that is left over is refused, or else dropped. */
export function scaled(value: unknown, scale: number, digits: number, fraction: "refuse" | "drop" = "refuse"): Whole | undefined {
  const text = typeof value === "number" ? undefined : numericText(value);
  const short = typeof value === "number" ? value : shortNumber(text ?? "", true);
  const factor = POWERS[scale] as number;
  const whole = Math.round(short * factor);
  // Up to 15 digits, a double stands for one decimal only, and dividing by an exact power of ten finds it again.
  const isExact = Number.isInteger(short) ? Number.isSafeInteger(whole) : Math.abs(whole) < 1e15 && whole / factor === short;
  if (isExact && scale <= 22 && Math.abs(whole) < (POWERS[digits] as number)) return whole + 0;
  return scaledText(text ?? numericText(value) ?? "", scale, digits, fraction);
}

export function scaledText(numeric: string, scale: number, digits: number, fraction: "refuse" | "drop"): Whole | undefined {
  const parts = NUMERIC.exec(numeric);
  if (!parts) return undefined;
  const decimals = parts[3] ?? parts[4] ?? "";
  const written = `${parts[2] ?? ""}${decimals}`;
  const all = written.startsWith("0") ? written.replace(/^0+/, "") : written;
  if (all === "") return 0;
  const length = all.length - decimals.length + Number(parts[5] ?? 0) + scale;
  if (length > digits) return undefined;
  const kept = Math.max(length, 0);
  if (fraction === "refuse" && kept < all.length && /[1-9]/.test(all.slice(kept))) return undefined;
  const text = parts[1] + (all.slice(0, kept).padEnd(kept, "0") || "0");
  const number = kept > 16 ? Number.NaN : Number(text);
  return Number.isSafeInteger(number) ? number + 0 : BigInt(text);
}

/** The value of text such as `-12.5`, as most cells of a CSV are; NaN for any other. Up to 15 digits, one division is exact. */
function shortNumber(text: string, mayHavePoint: boolean): number {
  const start = text.charCodeAt(0) === 45 ? 1 : 0;
  const { length } = text;
  if (length === start || length > 15) return Number.NaN;
  let digits = 0;
  let scale = 0;
  for (let at = start; at < length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit >>> 0 < 10) digits = digits * 10 + digit;
    else if (digit === -2 && mayHavePoint && scale === 0 && at < length - 1) scale = length - 1 - at;
    else return Number.NaN;
  }
  const size = scale === 0 ? digits : digits / (POWERS[scale] as number);
  return start === 1 ? -size : size;
}

export function toInteger(value: unknown): Whole | undefined {
  if (Number.isSafeInteger(value)) return value as number;
  const short = typeof value === "string" ? shortNumber(value, false) : Number.NaN;
  if (!Number.isNaN(short)) return short;
  const whole = scaled(value, 0, 19);
  return typeof whole === "bigint" && (whole > INT64_MAX || whole < INT64_MIN) ? undefined : whole;
}

export function toDouble(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  const short = typeof value === "string" ? shortNumber(value, true) : Number.NaN;
  if (!Number.isNaN(short)) return short;
  const text = numericText(value);
  const number = text !== undefined && NUMERIC.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(number) ? number : undefined;
}

export function decimalText(digits: Whole, scale: number): string {
  const text = String(digits < 0 ? -digits : digits).padStart(scale + 1, "0");
  const point = text.length - scale;
  return `${digits < 0 ? "-" : ""}${text.slice(0, point)}${scale > 0 ? "." : ""}${text.slice(point)}`;
}

/** Numeric text with a point for its decimal mark and no grouping; `undefined` when the other mark is not between thousands. */
export function withPoint(text: string, mark: "." | ","): string | undefined {
  const trimmed = text.trim();
  if (GROUPED[mark].test(trimmed)) return trimmed.replace(mark === "." ? /[^-\d.]/g : /[^-\d,]/g, "").replace(",", ".");
  if (mark === ".") return trimmed;
  return trimmed.includes(".") ? undefined : trimmed.replace(",", ".");
}
