import { ExactNumber, numberFrom, parseJson } from "../../core/exact.ts";
import type { Row } from "./sql.ts";
import type { Kind, ValueType } from "./types.ts";

type Parse = (text: string) => unknown;

export type TypedColumn = { readonly name: string; readonly type: ValueType };

const ARRAY_TOKEN = /[{}"]|[^{},]+/g;

const asText: Parse = (text) => text;
const asNumberOrText: Parse = (text) => numberFrom(text) ?? text;

/** A cast would take JSON's null for none, and a string that is empty or looks like JSON for something else. */
function asJson(text: string): unknown {
  const value = parseJson(text);
  const isAmbiguous = value === null || (typeof value === "string" && /^\s*(?:[[{]|$)/.test(value));
  return isAmbiguous ? { toJSON: () => value } : value;
}

/** Dates and numerics stay text until they are cast, so no digit is lost on the way. */
const PARSERS: Partial<Record<Kind, Parse>> = {
  boolean: (text) => text === "t",
  integer: (text) => (text.length <= 15 ? Number(text) : new ExactNumber(text)),
  float: Number,
  json: asJson,
};

/** JSON has no NaN or Infinity, so in an array they are strings. */
const ELEMENT_PARSERS = { ...PARSERS, float: asNumberOrText, numeric: asNumberOrText, json: parseJson };

/** A regular expression for a quoted element would run out of stack on a few million escapes. */
function* tokensOf(text: string): Generator<string> {
  for (let at = text.indexOf("{"); ; ) {
    ARRAY_TOKEN.lastIndex = at;
    const found = ARRAY_TOKEN.exec(text);
    if (!found) return;
    at = found.index + found[0].length;
    if (found[0] === '"') {
      while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      at++;
    }
    yield text.slice(found.index, at);
  }
}

/** Of any number of dimensions. Bounds, as in `[0:1]={a,b}`, are dropped. */
export function parseArray(text: string, parse: Parse): unknown[] {
  const open: unknown[][] = [[]];
  for (const token of tokensOf(text)) {
    if (token === "{") open.push([]);
    else {
      const value = token === "}" ? open.pop() : elementOf(token, parse);
      open.at(-1)?.push(value);
    }
  }
  return open[0]?.[0] as unknown[];
}

function elementOf(token: string, parse: Parse): unknown {
  if (token === "NULL") return null;
  return parse(token.startsWith('"') ? token.slice(1, -1).replace(/\\(.)/gs, "$1") : token);
}

function parserOf({ kind, isArray }: ValueType): Parse | undefined {
  return isArray ? (text) => parseArray(text, ELEMENT_PARSERS[kind] ?? asText) : PARSERS[kind];
}

/** Compiled, so that all records of a table share one layout. A name appears in the code only through JSON.stringify. */
export function recordMaker(columns: readonly TypedColumn[]): (row: Row) => object {
  const parsers = columns.map(({ type }) => parserOf(type));
  const entries = columns.map(({ name }, index) => {
    const key = name === "__proto__" ? '["__proto__"]' : JSON.stringify(name);
    return `${key}: ${parsers[index] ? `row[${index}] === null ? null : parse${index}(row[${index}])` : `row[${index}]`}`;
  });
  const names = columns.map((_, index) => `parse${index}`);
  return new Function(...names, `return (row) => ({ ${entries.join(",\n")} })`)(...parsers);
}
