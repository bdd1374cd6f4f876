import { PenstockError } from "../core/errors.ts";
import { numberFrom } from "../core/exact.ts";
import { formatProblem } from "./date-format.ts";

const FILTERS = ["date", "default", "urlencode", "path", "json"] as const;

/** Each `json` can double a value's length. */
const MOST_FILTERS = 8;
/** How a value is escaped depends on all the text before it. */
const MOST_EXPRESSIONS = 1000;

export interface Filter {
  readonly name: (typeof FILTERS)[number];
  readonly argument: string;
}

/** What stands between `{{` and `}}`. */
export interface Expression {
  /** Such as `parameters`. It is empty for a literal. */
  readonly scope: string;
  /** The rest of the reference, dotted. */
  readonly key: string;
  readonly literal?: unknown;
  readonly filters: readonly Filter[];
}

export type Part = string | Expression;

const QUOTED = `"[^"]*"|'[^']*'`;
const SUBJECT = new RegExp(String.raw`\s*(?:(${QUOTED})|(-?\d[\d.eE+-]*)|([A-Za-z_]\w*)(?:\.([^|{}"]+))?)\s*`, "y");
const FILTER = new RegExp(String.raw`\|\s*(\w+)\s*(?::\s*(?:(${QUOTED})|([\w.-]+))\s*)?`, "y");

/** A template may sit beside a pasted credential, so these messages quote none of it. */
function fault(message: string): PenstockError {
  return new PenstockError("invalid_argument", message);
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function filterOf([, word, quoted, bare]: RegExpExecArray): Filter {
  const name = FILTERS.find((known) => known === word);
  if (!name) throw fault(`a template has an unknown filter; the filters are ${FILTERS.join(", ")}`);
  const argument = quoted?.slice(1, -1) ?? bare;
  const takesArgument = name === "date" || name === "default";
  if (takesArgument !== (argument !== undefined)) {
    throw fault(takesArgument ? `the ${name} filter needs an argument: ${name}: "…"` : `the ${name} filter takes no argument`);
  }
  const problem = name === "date" && formatProblem(argument ?? "");
  if (problem) throw fault(problem);
  return { name, argument: argument ?? "" };
}

/** Reads from just after a `{{`, and gives where its `}}` ends. */
function parseExpression(text: string, start: number): { expression: Expression; end: number } {
  const malformed = (): PenstockError =>
    fault('a template is not of the form {{ scope.name }} or {{ scope.name | filter: "text" }}');
  const subject = matchAt(SUBJECT, text, start);
  if (!subject) throw malformed();
  const [matched, quoted, digits, scope = "", key = ""] = subject;
  const literal = quoted?.slice(1, -1) ?? (digits && numberFrom(digits));
  if (!scope && literal === undefined) throw malformed();
  const filters: Filter[] = [];
  let at = start + matched.length;
  for (let filter = matchAt(FILTER, text, at); filter; filter = matchAt(FILTER, text, at)) {
    if (filters.push(filterOf(filter)) > MOST_FILTERS) throw fault(`an expression has at most ${MOST_FILTERS} filters`);
    at += filter[0].length;
  }
  if (!text.startsWith("}}", at)) throw malformed();
  return { expression: { scope, key: key.trimEnd(), literal, filters }, end: at + 2 };
}

export function parseTemplate(text: string): Part[] {
  const parts: Part[] = [];
  let at = 0;
  let expressions = 0;
  for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", at)) {
    if (++expressions > MOST_EXPRESSIONS) throw fault(`a template has at most ${MOST_EXPRESSIONS} expressions`);
    // In `{{{ x }}}` the outer braces are text.
    while (text[open + 2] === "{") open++;
    if (open > at) parts.push(text.slice(at, open));
    const { expression, end } = parseExpression(text, open + 2);
    parts.push(expression);
    at = end;
  }
  if (at < text.length) parts.push(text.slice(at));
  return parts;
}
