import { isRecord } from "../../core/exact.ts";
import { setKey, valueAtDotted } from "../../core/paths.ts";
import type { Transformation } from "../../manifest/records.ts";
import type { Scope } from "../../manifest/templates.ts";
import { looseName } from "../column-names.ts";
import { remembering } from "../remember.ts";

export type Fields = Record<string, unknown>;
/** One is shared by all the records of a page: a step that renders a template sets `record` first. */
export type StepScope = Omit<Scope, "record"> & {
  record?: Scope["record"];
  /** Hears of each key that a step gave two different values. The record has the later one. */
  readonly clash?: (key: string, step: "flatten" | "keysToLower") => void;
  /** Gains each field that a step set out to hide, with whether a record had it. */
  readonly sought?: Map<string, boolean>;
};
export type Of<Type extends Transformation["type"]> = Extract<Transformation, { type: Type }>;

/**
 * Takes a copy whose own keys it may change, and gives the record or records that result. What is nested is shared with the raw
 * record, which dead letters need as it was, so it is copied before a change.
 */
export type Step = (record: Fields, scope: StepScope) => Fields | Fields[];

/** What a change gives to take a key away. */
export const REMOVED = Symbol("removed");

export function copyOf(record: object): Fields {
  // Keys are added to the result of Object.assign far more quickly than to that of a spread, but it would act on `__proto__`.
  return Object.hasOwn(record, "__proto__") ? { ...record } : Object.assign<Fields, object>({}, record);
}

export function readField(record: Fields, field: string): unknown {
  return Object.hasOwn(record, field) ? record[field] : valueAtDotted(record, field);
}

/** Gives the keys that stand for a name which a record lacks. */
type Spellings = (record: Fields, name: string) => readonly string[];

const NO_KEYS: readonly string[] = [];
const noSpellings: Spellings = () => NO_KEYS;

/** A dotted path, parted at each of its dots. */
const partingsOf = remembering((field) =>
  [...field.matchAll(/\./g)].map(({ index }) => ({ outer: field.slice(0, index), inner: field.slice(index + 1) })),
);

/** Changes the value that a key or dotted path leads to, if there is one. A path through an array leads into each element. */
export function changeField(record: Fields, field: string, change: (value: unknown) => unknown, spellings = noSpellings): Fields {
  if (Object.hasOwn(record, field)) return changeKey(record, field, change);
  for (const key of spellings(record, field)) changeKey(record, key, change);
  for (const { outer, inner } of partingsOf(field)) {
    for (const key of Object.hasOwn(record, outer) ? [outer] : spellings(record, outer)) {
      setKey(record, key, changeWithin(record[key], inner, change, spellings));
    }
  }
  return record;
}

function changeKey(record: Fields, key: string, change: (value: unknown) => unknown): Fields {
  const changed = change(record[key]);
  if (changed === REMOVED) delete record[key];
  else setKey(record, key, changed);
  return record;
}

function changeWithin(parent: unknown, field: string, change: (value: unknown) => unknown, spellings: Spellings): unknown {
  if (isRecord(parent)) return changeField(copyOf(parent), field, change, spellings);
  if (!Array.isArray(parent)) return parent;
  if (/^\d+(\.|$)/.test(field)) return Object.values(changeField(copyOf(parent), field, change, spellings));
  return parent.map((element) => changeWithin(element, field, change, spellings));
}

/**
 * A step that hides a value. Where a record lacks the field as it is written, it hides every one in another letter case or spacing,
 * and an XML attribute in place of an element.
 */
export function hidingStep(field: string, hide: (value: unknown) => string): Step {
  const loose = remembering((name) => looseName(name.replace(/^@/, "")));
  const spellings: Spellings = (record, name) => {
    const wanted = loose(name);
    return Object.keys(record).filter((key) => loose(key) === wanted);
  };
  let isFound = false;
  const hidePresent = (value: unknown): string | null => {
    isFound = true;
    return value === null || value === undefined ? null : hide(value);
  };
  return (record, { sought }) => {
    isFound = false;
    changeField(record, field, hidePresent, spellings);
    if (!sought?.get(field)) sought?.set(field, isFound);
    return record;
  };
}

/** A step that changes a value in its place, or puts the result under `to`. Null stays null. */
export function valueStep({ field, to }: { field: string; to?: string }, change: (value: unknown) => unknown): Step {
  const changePresent = (value: unknown): unknown => (value === null || value === undefined ? null : change(value));
  if (to === undefined) return (record) => changeField(record, field, changePresent);
  return (record) => {
    setKey(record, to, changePresent(readField(record, field)));
    return record;
  };
}
