/* Finds the credentials in what a person wrote. It errs towards a secret: one too many costs a click, and one too few is a leak. */

import { isIssuedToken } from "../credentials.ts";

export interface Pasted {
  readonly value: string;
  /** What to call it, from its label if it has one. */
  readonly name: string;
}

interface Rule {
  /** Has the group `value`, and may have `label`. */
  readonly pattern: RegExp;
  readonly name?: string;
  accepts?(value: string, label: string, before: string): boolean;
}

const WORDS =
  "key|token|secret|password|passwd|pwd|passphrase|passcode|credentials?|signature|sig|cookie|auth|authorization|jwt|appid|session_?id";
const LABEL = String.raw`(?<![\w.-])(?<label>(?:(?:api|access|secret|private|client|refresh|license) )?[\w.-]{0,60}?(?:${WORDS}))`;
const VALUE = String.raw`(?:"(?<value1>[^"\n]+)"|'(?<value2>[^'\n]+)'|\x60(?<value3>[^\x60\n]+)\x60|(?<value>[^\s"'\x60]+))`;
const PASSWORD = /pass|pwd/i;
/** Keys of records and tokens of pages. */
const NOT_A_CREDENTIAL =
  /(?:page|next|cursor|continuation|sync|delta|skip|primary|unique|sort|partition|foreign)[\W_]?(?:key|token)\W*$/i;
const STANDS_FOR_ONE = /^(?:\{\{|<[\w: -]*>?$|<redacted|\$\{?[A-Z_]+\}?$|\*+$|[[{|>]$|(?:bearer|basic|token)$)/i;
const PROSE =
  /^(?:wrong|right|correct|incorrect|invalid|expired|missing|required|needed|not|in|the|a|an|my|now|still|being|sent|stored|empty|fine|also|below|above|none|null|true|false|oauth2?|apikey)$/i;

/** A plain word that says how a credential is, or answers a question, and so is not one. */
const SAYS_SOMETHING =
  /^(?:\w+(?:ed|ing|ly|[ai]ble|al)|valid|ready|there|here|secret|private|public|different|unknown|yeah|okay|sure|done|thanks|please|continue|retry|again|later|skip|stop|cancel|publish|header|query|bearer|basic)$/i;
const SPEAKS_OF_ONE =
  /\b(?:(?:api|access|secret|the|your|my|a) key|token|secret|pass(?:word|phrase|code)|credentials?|log ?in)\b/i;

const couldBeOne = (word: string): boolean => word.length >= 4 && !PROSE.test(word) && !SAYS_SOMETHING.test(word);
const hasDigit = (value: string): boolean => /\d/.test(value);
const isWord = (value: string): boolean => /^[A-Z]?[a-z]{1,15}(?:[-_][a-z]+)*$/.test(value);

/** Letters and digits take turns more often than in any name. */
function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z]\d|\d[A-Za-z]/g) ?? []).length >= 3 || (value.match(/[a-z][A-Z]/g) ?? []).length >= 6;
}

function followsLabel(value: string, label: string, before: string): boolean {
  if (NOT_A_CREDENTIAL.test(before.slice(-20) + label)) return false;
  if (PASSWORD.test(label)) return !PROSE.test(value);
  return /^key$/i.test(label)
    ? value.length >= 8 && !isWord(value)
    : value.length >= 4 && !PROSE.test(value) && !/^https?:/.test(value);
}

const RULES: readonly Rule[] = [
  { pattern: /(?<value>-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$))/g, name: "PRIVATE_KEY" },
  { pattern: /:\/\/[^\s/:@]*:(?<value>[^\s/]+)@/g, name: "PASSWORD" },
  { pattern: /(?:\s-u|--user)[ =]?["']?[^\s:"']*:(?<value>[^\s"']+)/g, name: "PASSWORD" },
  { pattern: /(?:\s-u|--user)[ =]?["']?(?<value>[^\s:"']+):(?=[\s"']|$)/g, name: "API_KEY" },
  { pattern: /\bcookie: ?(?<value>[^\n"']+)/gi, name: "COOKIE" },
  { pattern: /\bauthorization["']?: ?["']?[A-Za-z-]{3,20} (?<value>[^\s"']+)/gi, name: "TOKEN" },
  { pattern: /\b(?:Bearer|Basic) (?<value>[\w.~+/=-]{6,})/gi, name: "TOKEN", accepts: (value) => !isWord(value) },
  { pattern: new RegExp(String.raw`(?<=[?&])${LABEL}=(?<value>[^\s&#"']+)`, "gi"), accepts: followsLabel },
  { pattern: new RegExp(String.raw`(?<![?&])${LABEL}["'*]{0,2} {0,9}[:=]\s{0,9}${VALUE}`, "gi"), accepts: followsLabel },
  {
    pattern: new RegExp(String.raw`${LABEL}(?: for \S+)? (?:is|was|to):?\s${VALUE}`, "gi"),
    accepts: (value, label, before) => followsLabel(value, label, before) && (PASSWORD.test(label) || !isWord(value)),
  },
  {
    pattern: new RegExp(String.raw`${LABEL}(?: for \S+)? (?:is|was) (?<value>[A-Za-z][\w-]*)(?=[.,;!]| *$)`, "gim"),
    accepts: (value, label, before) => followsLabel(value, label, before) && couldBeOne(value),
  },
  {
    pattern:
      /\b(?:(?:log|sign) ?in as|(?:login|credentials|creds)(?::| is| are)) [^\s/]+(?: ?\/ ?| with | and )(?<value>\S+) *$/gim,
    name: "PASSWORD",
    accepts: couldBeOne,
  },
  {
    pattern: new RegExp(`${LABEL} ${VALUE}`, "gi"),
    accepts: (value, label, before) => followsLabel(value, label, before) && hasDigit(value) && value.length >= 6,
  },
  { pattern: /(?<value>\w[\w.-]{14,})/g, name: "TOKEN", accepts: isIssuedToken },
  { pattern: /(?<=^|[\s"'`(=:,])(?!\/\/)(?<value>[\w+/][\w.~+/-]{15,}={0,2})/g, name: "TOKEN", accepts: looksRandom },
  { pattern: /(?<=\/)(?<value>[\w:-]{24,})/g, name: "TOKEN", accepts: (value) => looksRandom(value) && /[A-Z]/.test(value) },
];

function nameOf(label: string): string {
  const name = label.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[^A-Za-z0-9]+/g, "_");
  return name.replace(/^[\d_]+|^x_/i, "").toUpperCase();
}

/** Where the talk is of a credential, a word on a line of its own. It is no URL, path, question or label. */
const LONE_WORD: Rule = { pattern: /^ *(?<value>\w[^\s/:.?]*) *$/gm, name: "SECRET", accepts: couldBeOne };

/** Each credential once, by the first rule that finds it. `prompt` is what the text answers. */
export function findPasted(text: string, prompt = ""): Pasted[] {
  const found: Pasted[] = [];
  let rest = text;
  const rules = SPEAKS_OF_ONE.test(`${prompt}\n${text}`) ? [...RULES, LONE_WORD] : RULES;
  for (const { pattern, name, accepts } of rules) {
    const searched = rest;
    for (const { groups = {}, index } of searched.matchAll(pattern)) {
      const { label = "", value: bare = "", value1, value2, value3 } = groups;
      const value = value1 ?? value2 ?? value3 ?? bare.replace(/[.,;)]$/, "");
      if (!value.trim() || value.includes("<redacted") || STANDS_FOR_ONE.test(value) || !rest.includes(value)) continue;
      if (accepts && !accepts(value, label, searched.slice(Math.max(0, index - 20), index))) continue;
      found.push({ value, name: name ?? nameOf(label) });
      rest = rest.replaceAll(value, "<redacted>");
    }
  }
  return found;
}

/** Puts `<redacted:NAME>` wherever one of the values stands. */
export function strike(text: string, secrets: readonly Pasted[]): string {
  if (secrets.length === 0) return text;
  const names = new Map(secrets.map(({ value, name }) => [value, name]));
  const literal = (value: string): string => {
    const escaped = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return value.length < 6 ? `(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])` : escaped;
  };
  const any = [...names.keys()].sort((a, b) => b.length - a.length).map(literal);
  return text.replace(new RegExp(any.join("|"), "g"), (value) => `<redacted:${names.get(value)}>`);
}
