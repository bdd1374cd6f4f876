import { numberFrom } from "../../../core/exact.ts";
import { kindOfDigits } from "../../../records/infer.ts";
import type { ColumnType } from "../../../records/shape.ts";
import { toInstant } from "../../../records/time.ts";
import { dateReadings, looksIso } from "./dates.ts";
import { numberReadings, plainness, type Readings } from "./numbers.ts";

type Family = "number" | "date" | "boolean" | "text";

/** A value that only one convention reads speaks for it. `either` reads both ways, and so does `usually`, such as `1.234`. */
type Vote = "first" | "second" | "either" | "usually";

/** What the values of a column have shown so far. It is plain JSON, for checkpoints. */
export type Evidence = {
  family?: Family;
  votes: Record<Vote, number>;
  /** The first value of each sort, and where it was. */
  examples: Partial<Record<Vote, string>>;
  /** Under each convention, the `TRAITS` of the values. */
  traits: [number, number];
};

/** A date's `fraction` is its time of day. `long` is a whole number that a double would change, and `lossy` fits no column. */
const TRAITS = { fraction: 1, long: 2, lossy: 4 } as const;
const TRAIT_OF_KIND: Readonly<Record<string, number>> = { integer: 0, number: TRAITS.fraction, long: TRAITS.long };
const SHORT_NUMBER = 15;
const BOOLEAN = /^\s*(?:true|false)\s*$/i;

export const noEvidence = (): Evidence => ({
  votes: { first: 0, second: 0, either: 0, usually: 0 },
  examples: {},
  traits: [0, 0],
});

function traitsOfNumber(text: string): number {
  const plain = text.length <= SHORT_NUMBER && plainness(text);
  return plain ? Number(plain !== "whole") : (TRAIT_OF_KIND[kindOfDigits(text)] ?? TRAITS.lossy);
}

function traitsOfDate(text: string): number {
  if (text.length === 10) return 0;
  return text.length > 26 && /[.,]\d{6}0*[1-9]/.test(text) ? TRAITS.lossy : TRAITS.fraction;
}

/** Works out how one column spells its numbers or dates and, unless that is declared, which it holds. */
export class ColumnSpelling {
  readonly name: string;
  readonly evidence: Evidence;
  /** A value since the last `respell` was not in the plain spelling. */
  isUnusual = false;
  readonly #declared: ColumnType | undefined;
  readonly #mark: "." | "," | undefined;
  /** Of the values in one batch, which are observed and then respelled, and often repeat. */
  #read = new Map<string, Readings>();

  constructor(name: string, evidence: Evidence, declared: ColumnType | undefined, mark: "." | "," | undefined) {
    this.name = name;
    this.evidence = evidence;
    this.#declared = declared;
    this.#mark = mark;
    if (declared) evidence.family = declared === "date" || declared === "datetime" ? "date" : "number";
  }

  get isDeclared(): boolean {
    return this.#declared !== undefined;
  }

  /** 0 for a decimal point or the day first; 1 for a decimal comma or the month first. */
  get convention(): 0 | 1 {
    const { family, votes } = this.evidence;
    if (family === "number" && this.#mark) return this.#mark === "," ? 1 : 0;
    return votes.second > 0 && votes.first === 0 ? 1 : 0;
  }

  /** `undefined` until it has had a value. */
  get type(): ColumnType | undefined {
    const { family, traits } = this.evidence;
    if (this.#declared || !family || family === "boolean") return this.#declared ?? (family && "boolean");
    const has = traits[this.convention];
    if (family === "text" || has >= TRAITS.fraction + TRAITS.long) return "string";
    if (family === "date") return has ? "datetime" : "date";
    return has === TRAITS.fraction ? "number" : "integer";
  }

  /** `where` says where the value is, and is seldom called. */
  observe(value: unknown, where: () => string): void {
    const { evidence } = this;
    if (typeof value !== "string") {
      if (this.#declared) return;
      const isNumber = typeof value !== "boolean";
      this.#note(isNumber ? "number" : "boolean", isNumber ? traitsOfNumber(String(value)) : 0);
      return;
    }
    const { family } = evidence;
    const plain = family !== "date" && plainness(value);
    if (plain && (plain === "whole" || this.#mark !== ",")) {
      const isShort = value.length <= SHORT_NUMBER || this.#declared;
      const traits = isShort ? Number(plain !== "whole") : traitsOfNumber(value);
      this.#note("number", traits, plain === "threeDecimals" ? 0 : traits);
      if (plain !== "whole") this.#vote(plain === "decimal" ? "first" : "usually", value, where);
    } else if (family !== "number" && looksIso(value) && (this.#declared || toInstant(value) !== undefined)) {
      this.#note("date", traitsOfDate(value));
    } else if (!this.#declared && BOOLEAN.test(value)) this.#note("boolean", 0);
    else if (value.trim() !== "") this.#observeUnusual(value, where);
  }

  #observeUnusual(text: string, where: () => string): void {
    for (const family of ["number", "date"] as const) {
      if ((this.evidence.family ?? family) !== family) continue;
      const [first, second] = this.#readings(family, text);
      if (first === undefined && second === undefined) continue;
      const traitsOf = family === "date" ? traitsOfDate : traitsOfNumber;
      this.isUnusual = true;
      if (!this.#declared) this.#note(family, first ? traitsOf(first) : 0, second ? traitsOf(second) : 0);
      if (first === second) return;
      const both = plainness(text.trim()) === "threeDecimals" ? "usually" : "either";
      this.#vote(first === undefined ? "second" : second === undefined ? "first" : both, text, where);
      return;
    }
    this.#note("text", 0);
  }

  /** For the next batch. */
  forgetReadings(): void {
    if (this.#read.size > 0) this.#read = new Map();
  }

  #readings(family: Family | undefined, text: string): Readings {
    if (family !== this.evidence.family) return this.#readAnew(family, text);
    let readings = this.#read.get(text);
    if (!readings) {
      readings = this.#readAnew(family, text);
      this.#read.set(text, readings);
    }
    return readings;
  }

  #readAnew(family: Family | undefined, text: string): Readings {
    if (family === "date") return dateReadings(text);
    const readings = numberReadings(text, this.isDeclared);
    const stated = this.#mark && readings[this.#mark === "," ? 1 : 0];
    return this.#mark ? [stated, stated] : readings;
  }

  #note(family: Family, first: number, second = first): void {
    const { evidence } = this;
    if (this.#declared) return;
    evidence.family = (evidence.family ?? family) === family ? family : "text";
    evidence.traits[0] |= first;
    evidence.traits[1] |= second;
  }

  #vote(vote: Vote, text: string, where: () => string): void {
    if (this.evidence.votes[vote]++ === 0) this.evidence.examples[vote] = `${JSON.stringify(text)} (${where()})`;
  }

  /** Whether a value has been read that another convention would have read otherwise. */
  get hasVoted(): boolean {
    return Object.values(this.evidence.votes).some((count) => count > 0);
  }

  /** Once all values are seen: why they cannot be read, if so. `suspectsComma` says that the file may well write decimal commas. */
  doubt(suspectsComma: boolean): string | undefined {
    const { family, votes, examples } = this.evidence;
    if (this.type === "string" || family === "boolean" || (family === "number" && this.#mark)) return undefined;
    const fix =
      family === "date"
        ? `${this.#declared ? "Set the field's format" : "Declare it as a field with a format"}, such as DD/MM/YYYY or MM/DD/YYYY.`
        : 'Set csv.decimal to "." or ",", whichever is the decimal mark.';
    const isMixed = votes.first > 0 && votes.second > 0;
    // A few values in the other spelling are bad rows, as long as no value depends on which is right.
    if (isMixed && (!this.#declared || votes.either + votes.usually > 0 || votes.second > votes.first))
      return `The column ${this.name} is spelled in two ways: ${examples.first} and ${examples.second}. ${fix}`;
    if (votes.first + votes.second > 0) return undefined;
    const unclear = examples.either ?? (suspectsComma || this.#declared === "integer" ? examples.usually : undefined);
    return unclear && `In the column ${this.name}, ${unclear} could mean two things, and no other value tells which. ${fix}`;
  }

  /** Whether `respell` may have anything to change. */
  get needsRespelling(): boolean {
    const { type } = this;
    return (this.isUnusual || this.convention === 1) && type !== undefined && type !== "string" && type !== "boolean";
  }

  /** The value as its column's type reads it. One that means nothing is left as it is, to be refused there. */
  respell(text: string): unknown {
    const { family } = this.evidence;
    if (family === "date") return looksIso(text) ? text : (this.#readings(family, text)[this.convention] ?? text);
    if (plainness(text) === "whole") return text;
    const reading = this.#readings(family, text)[this.convention];
    // As text, it would be read once more under csv.decimal.
    return (reading === undefined ? undefined : numberFrom(reading)) ?? text;
  }
}
