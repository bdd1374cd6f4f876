// JavaScript's own engine is many times as fast as RE2's port, but it backtracks. For a pattern that is a plain sequence, the
// backtracking can be counted beforehand, so it is given only the texts on which that stays small.

/** The most ways that are tried from each character. A long one counts as several. */
const MOST_WAYS = 4096;
const STEPS_IN_A_WAY = 16;
const IN_BRACES: Readonly<Record<string, string>> = { "?": "{0,1}", "*": "{0,}", "+": "{1,}" };
const RE2_SPACE = String.raw`\t\n\f\r `;
const SURROGATE = /[\ud800-\udfff]/;

const ESCAPED = String.raw`\\[dwstnr!-/:-@[-\x60{-~]`;
const CLASS = String.raw`\[(?:\^|(?!\^))-?(?:[a-zA-Z\d]-[a-zA-Z\d]|${ESCAPED}|[^-\\[\]])+-?\]`;
const CHARACTER = String.raw`${ESCAPED}|\\[DWS]|${CLASS}|[^\\()[\]{}|*+?^$]`;
const COUNT = String.raw`0|[1-9]\d*`;
const REPEAT = String.raw`[*+?]|\{(?:${COUNT})(?:,(?:${COUNT})?)?\}`;
/** A group's bracket, an anchor, or one character that may be repeated. */
const PART = new RegExp(String.raw`\((?:\?:)?|[)^$]|(${CHARACTER})(?:(${REPEAT})\??)?`, "gy");

export interface SimplePattern {
  readonly regex: RegExp;
  suits(text: string): boolean;
}

function inJavaScript(character: string): string {
  if (character === ".") return "[^\\n]";
  if (character === "\\S") return `[^${RE2_SPACE}]`;
  if (character === "\\s") return `[${RE2_SPACE}]`;
  return character.replace(/\\./g, (escaped) => (escaped === "\\s" ? RE2_SPACE : escaped));
}

function lengthsOf(repeat = "{1}"): { least: number; most: number } {
  const [least, most = least] = (IN_BRACES[repeat] ?? repeat).slice(1, -1).split(",");
  return { least: Number(least), most: most ? Number(most) : Number.POSITIVE_INFINITY };
}

/** Takes a pattern that RE2 accepts. It gives nothing for one with alternatives, a repeated group, flags or a rarer escape. */
export function simplePattern(pattern: string, flags?: "g"): SimplePattern | undefined {
  const parts = [...pattern.matchAll(PART)];
  if (parts.map(([part]) => part).join("") !== pattern || SURROGATE.test(pattern)) return undefined;
  const repeats = parts.filter(([part]) => part !== ")").map(([, , repeat]) => lengthsOf(repeat));
  // Nothing can fail after the last part, so it is never tried another way.
  const ways = repeats.slice(0, -1).map(({ least, most }) => most - least + 1);
  const steps = repeats.reduce((all, { least }) => all + Math.max(least, 1), 0);
  const bounded = ways.filter(Number.isFinite).reduce((all, each) => all * each, Math.ceil(steps / STEPS_IN_A_WAY));
  if (bounded > MOST_WAYS) return undefined;
  const unbounded = ways.filter((each) => !Number.isFinite(each)).length;
  const longest = unbounded === 0 ? Number.POSITIVE_INFINITY : (MOST_WAYS / bounded) ** (1 / unbounded);
  const source = parts.map(([part, character]) => (character ? inJavaScript(character) + part.slice(character.length) : part));
  return { regex: new RegExp(source.join(""), flags), suits: (text) => text.length < longest && !SURROGATE.test(text) };
}
