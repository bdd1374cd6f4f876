import { PenstockError } from "./errors.ts";

/** Stands before a number's digits while they travel as a JSON string. No source can know it. */
const MARK = `#${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?$/;
/** A trailing zero, an exponent, or a fraction so small that JavaScript would print it with one. */
const RESPELLED = /(?:\.\d*0|\.000000\d+|\d[eE][-+]?\d+)[,}\]\s]/;
/** A double holds any 15 digits. */
const LONG_RUN = 16;
/** Of a value that is stored. The stack would allow a few times more. */
export const MAX_JSON_DEPTH = 1000;

/** How many exact numbers the `stringifyJson` under way has met; -1 outside it. */
let marksWritten = -1;

/** A JSON number whose value or spelling a double would change: `12345678901234567890`, `1.10`, `1e21`. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  /** The double, when only the spelling is at stake. */
  get plain(): number | undefined {
    const value = Number(this.text);
    const digits = this.text.replace(/[eE].*|[-.]/g, "").replace(/^0+/, "");
    if (digits === "") return 0;
    const isShort = !/[1-9]/.test(digits.slice(LONG_RUN - 1));
    return isShort && Math.abs(value) > 1e-300 && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
  }

  valueOf(): number {
    return Number(this.text);
  }

  toString(): string {
    return this.text;
  }

  /** Plain `JSON.stringify` cannot write the digits bare, so it gets them as a string. */
  toJSON(): string | number {
    if (marksWritten < 0) return this.plain ?? this.text;
    marksWritten++;
    return MARK + this.text;
  }
}

/** A JSON object: not null, an array or an exact number. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

const isDigitOrPoint = (code: number): boolean => code >= 46 && code <= 57 && code !== 47;
const isInNumber = (code: number): boolean => isDigitOrPoint(code) || code === 45 || code === 43 || (code | 32) === 101;

/** Looks at one character in sixteen, and at its neighbours only when it is a digit. */
function hasLongNumber(text: string): boolean {
  for (let at = LONG_RUN - 1; at < text.length; at += LONG_RUN) {
    if (!isDigitOrPoint(text.charCodeAt(at))) continue;
    let start = at;
    while (start > 0 && isDigitOrPoint(text.charCodeAt(start - 1))) start--;
    while (at < text.length && isDigitOrPoint(text.charCodeAt(at))) at++;
    if (at - start >= LONG_RUN && text[at] !== '"' && text[start - 1] !== '"') return true;
  }
  return false;
}

/** The number that this JSON text spells, exact when it has to be; `undefined` when it is no JSON number. */
export function numberFrom(text: string): number | ExactNumber | undefined {
  if (!JSON_NUMBER.test(text)) return undefined;
  const value = Number(text);
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER && String(value) === text ? value : new ExactNumber(text);
}

function endOfString(text: string, open: number): number {
  for (let at = open + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 34) return at + 1;
    if (code === 92) at++;
  }
  return text.length;
}

/** The text with each number that needs it turned into a marked string; `undefined` when none does. */
function markNumbers(text: string): string | undefined {
  let marked = "";
  let copied = 0;
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at);
    if (code === 34) at = endOfString(text, at);
    else if (code !== 45 && !isDigitOrPoint(code)) at++;
    else {
      const start = at;
      let isWhole = true;
      let hasExponent = false;
      for (; at < text.length && isInNumber(text.charCodeAt(at)); at++) {
        isWhole &&= text.charCodeAt(at) !== 46;
        hasExponent ||= text.charCodeAt(at) > 57;
      }
      const isPlain = isWhole || (at - start < 9 && text.charCodeAt(at - 1) !== 48);
      if (isPlain && !hasExponent && at - start < LONG_RUN) continue;
      const token = text.slice(start, at);
      if (!(numberFrom(token) instanceof ExactNumber) || isKey(text, at)) continue;
      marked += `${text.slice(copied, start)}"${MARK}${token}"`;
      copied = at;
    }
  }
  return copied === 0 ? undefined : marked + text.slice(copied);
}

/** Quoting a number before a colon would mend a document that is not JSON. */
function isKey(text: string, end: number): boolean {
  let at = end;
  while (text.charCodeAt(at) <= 32) at++;
  return text[at] === ":";
}

function reviveMarks(root: unknown): unknown {
  const top = [root];
  const pending: object[] = [top];
  const visit = (holder: Record<string | number, unknown>, key: string | number, value: unknown): void => {
    if (typeof value === "string") {
      if (value.charCodeAt(0) === 35 && value.startsWith(MARK)) holder[key] = new ExactNumber(value.slice(MARK.length));
    } else if (typeof value === "object" && value !== null) pending.push(value);
  };
  for (let next = pending.pop(); next; next = pending.pop()) {
    const holder = next as Record<string | number, unknown>;
    if (Array.isArray(next)) for (let index = 0; index < next.length; index++) visit(holder, index, next[index]);
    else for (const key in holder) visit(holder, key, holder[key]);
  }
  return top[0];
}

/** `JSON.parse`, but a number that a double would change is an `ExactNumber`. */
export function parseJson(text: string): unknown {
  const endsInDigit = isDigitOrPoint(text.charCodeAt(text.length - 1));
  const marked = endsInDigit || hasLongNumber(text) || RESPELLED.test(text) ? markNumbers(text) : undefined;
  if (marked === undefined) return JSON.parse(text);
  try {
    return reviveMarks(JSON.parse(marked));
  } catch (error) {
    JSON.parse(text); // Throws the error with the source's own text and positions.
    throw error;
  }
}

/** `undefined` when the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

function stringifyMarked(value: unknown, indent?: number): string | undefined {
  try {
    return JSON.stringify(value, null, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return JSON.stringify(value, (_, part) => (typeof part === "bigint" ? new ExactNumber(`${part}`).toJSON() : part), indent);
  }
}

/** `JSON.stringify`, with the digits of exact numbers and bigints written bare. */
export function stringifyJson(value: unknown, indent?: number): string {
  marksWritten = 0;
  try {
    const text = stringifyMarked(value, indent) ?? "null";
    return marksWritten === 0 ? text : text.replace(MARKED, "$1");
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    const message = `A value is nested deeper than the limit of ${MAX_JSON_DEPTH} levels, or is too large to be written as JSON.`;
    throw new PenstockError("resource_exhausted", message, { cause });
  } finally {
    marksWritten = -1;
  }
}

/** A value as manifests compare it. Null and a missing value are empty, `12.0` is "12", and an object is its JSON. */
export function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (value === null || value === undefined) return "";
  if (value instanceof ExactNumber) return String(value.plain ?? value.text);
  return typeof value === "object" ? stringifyJson(value) : String(value);
}
