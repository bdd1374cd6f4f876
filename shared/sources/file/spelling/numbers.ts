import { toDouble, withPoint } from "../../../records/cast/numbers.ts";

/** What a text means under each of two conventions, in the plain spelling; `undefined` where it means nothing. */
export type Readings = readonly [first: string | undefined, second: string | undefined];

export const NO_READINGS: Readings = [undefined, undefined];

/** `threeDecimals` is such as `1.234`, which is a thousand and more where the comma is the decimal mark. */
export type Plain = "whole" | "decimal" | "threeDecimals";

const LONGEST = 80;
const CURRENCY = /^([-+(]?)\s?\p{Sc}\s?|\s?\p{Sc}(\)?)$/u;
/** Codes, telephone numbers and addresses that could pass for numbers: `01003`, `+49`, `555 123`, `1.`, `12E3`, `10.100.200.250`. */
const MAY_BE_A_CODE = /^-?0\d|^-0$|^\+|^\d+(?: \d+)+$|[.,]$|^\d+[eE]\d+$|^\d+(?:\.\d+){3,}$/;

/** Tells the spelling of nearly every number without a regular expression. */
export function plainness(text: string): Plain | undefined {
  const start = text.charCodeAt(0) === 45 ? 1 : 0;
  let point = -1;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 46 && point < 0) point = at;
    else if (code < 48 || code > 57) return undefined;
  }
  if (text.length === start || point === start || point === text.length - 1) return undefined;
  const isZeroFirst = text.charCodeAt(start) === 48;
  if (isZeroFirst && point !== start + 1 && text.length > 1) return undefined;
  if (point < 0) return "whole";
  return text.length - point === 4 && point - start <= 3 && !isZeroFirst ? "threeDecimals" : "decimal";
}

function asJson(text: string | undefined): string | undefined {
  if (text === undefined || plainness(text)) return text;
  if (toDouble(text) === undefined) return undefined;
  return text
    .replace(/^\+/, "")
    .replace(/^(-?)0*(?=\d)/, "$1")
    .replace(/^(-?)\./, "$10.")
    .replace(/\.(?!\d)/, "");
}

/** The digits and marks alone, after a plain minus. */
function undressed(written: string, isDeclared: boolean): string {
  let text = written
    .trim()
    .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize("NFKC"))
    .replace("\u2212", "-");
  if (isDeclared) text = text.replace(CURRENCY, "$1$2");
  // Without a decimal mark, `(30)` is as likely an area code as a debt.
  if (isDeclared || /\d[.,]\d/.test(text)) text = text.replace(/^\((\d.*)\)$|^(\d.*)-$/, "-$1$2");
  return text.replaceAll("\u2009", "\u202f");
}

/** With a decimal point, and with a decimal comma. Only a field that is declared a number sheds a currency sign or a leading zero. */
export function numberReadings(written: string, isDeclared: boolean): Readings {
  if (written.length > LONGEST) return NO_READINGS;
  const text = /^-?[\d.,]+$/.test(written) ? written : undressed(written, isDeclared);
  if (!isDeclared && MAY_BE_A_CODE.test(text)) return NO_READINGS;
  return [asJson(withPoint(text, ".")), asJson(withPoint(text, ","))];
}
