import picomatch from "picomatch/posix.js";
import { PenstockError } from "../../core/errors.ts";
import { globProblem, NUMBER_RANGE } from "../../manifest/file/rules.ts";

export interface Glob {
  readonly pattern: string;
  /** The folder that holds every match: empty, or ending in `/`. */
  readonly base: string;
  /** How many folders below that a match may be. */
  readonly depth: number;
  matches(name: string): boolean;
}

/** The most that picomatch takes. */
const LONGEST = 65_536;

/** Excel and Word put such a file beside one that is open. */
const LOCK_FILE = /(?:^|\/)~\$[^/]*$/;

/** As a shell has it: `{08..10}` is `{08,09,10}`. Picomatch would make a class of single characters. */
function listed(_: string, from: string, to: string): string {
  const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  const least = Math.min(Number(from), Number(to));
  const numbers = Array.from({ length: Math.abs(Number(to) - Number(from)) + 1 }, (_, at) =>
    String(least + at).padStart(width, "0"),
  );
  return numbers.length > 1 ? `{${numbers}}` : numbers.join();
}

export function compileGlob(written: string): Glob {
  const pattern = written.replace(/^(?:\.\/+)+/, "");
  const problem = pattern === "" ? "it names no file" : globProblem(written);
  const refusal = (why: string): Error => new PenstockError("invalid_argument", `The glob ${written} is refused: ${why}.`);
  if (problem) throw refusal(problem);
  // Names such as "orders (1).csv" are common, and groups would let a pattern take exponential time.
  const escaped = pattern.replace(/(?<!\\)[()|+"]/g, "\\$&").replace(NUMBER_RANGE, listed);
  if (escaped.length > LONGEST) throw refusal(`with its ranges written out, it is over ${LONGEST} characters`);
  const isMatch = picomatch(escaped, { nocase: true, noextglob: true, nonegate: true, posix: true, fastpaths: false });
  const base = /^(?:[^*?[{\\/]*\/)*/.exec(pattern)?.[0] ?? "";
  const rest = pattern.slice(base.length);
  return {
    pattern,
    base,
    depth: rest.includes("**") ? Number.POSITIVE_INFINITY : rest.split("/").length - 1,
    matches: (name) => isMatch(name) && !LOCK_FILE.test(name),
  };
}
