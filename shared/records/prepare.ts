import { PenstockError } from "../core/errors.ts";
import { ExactNumber } from "../core/exact.ts";
import { valueAt } from "../core/paths.ts";
import type { Scope } from "../manifest/templates.ts";
import type { Whole } from "./cast/numbers.ts";
import { SeenKeys } from "./drift.ts";
import { compileFilter, compileFilters } from "./filter.ts";
import { isHiding } from "./hiding.ts";
import { remembering } from "./remember.ts";
import { type KnownTypes, Malformed, type ParameterValues, type RecordShape, type Rejection } from "./shape.ts";
import { toMicros } from "./time.ts";
import { compileSteps, transform } from "./transform/index.ts";
import type { StepScope } from "./transform/step.ts";

/** The value of `applied` for a row that was already typed: it is keyed by column. */
export const TYPED = -1;

export interface RecordPage {
  readonly records: readonly unknown[];
  /** The values for templates in `add`. For a replay, the dead letter's. */
  readonly scope?: Scope;
  /** Every record is a delete marker. */
  readonly deletes?: boolean;
  /** Says where a record was found: "orders.csv, line 7". */
  readonly locate?: (index: number) => string;
  /** For a replay: how many transformations the records have had, or `TYPED`. */
  readonly applied?: number;
  /** For a replay: the records are set aside again, for this reason. */
  readonly rejection?: Rejection;
  readonly types?: KnownTypes;
}

/** A record that is ready to be cast. */
export interface Candidate {
  readonly record: object;
  /** What its dead letter would hold, and how many transformations that has had. */
  readonly kept: unknown;
  readonly applied: number;
  /** Its raw record's place in the page. */
  readonly index: number;
  readonly isDelete: boolean;
  readonly cursor: Whole | null;
  /** Why it could not be read. Then `record` is only a guess, good for its key. */
  readonly problem: string | undefined;
}

export interface Preparer {
  /** The node hashes or masks something, so nothing may be stored as it came. */
  readonly hides: boolean;
  readonly seen: SeenKeys;
  /** The entries of a `Sought`, for the records so far. */
  readonly sought: ReadonlyMap<string, boolean>;
  prepare(page: RecordPage): { candidates: Candidate[]; filtered: unknown[] };
}

const isReadable = (raw: unknown): raw is object =>
  typeof raw === "object" && raw !== null && !(raw instanceof ExactNumber) && !(raw instanceof Malformed);

/** Whether a key's value could reach a column. A transformation that names the key may pass it on, so that counts. */
function mayBeLoaded({ infer, fields, transformations }: RecordShape, key: string): boolean {
  const wanted = key.toLowerCase();
  const sources = fields.map(({ name, path = name }) => `${[path].flat().join(".")}.`.toLowerCase());
  const named = transformations.map(({ type: _type, ...keys }) => JSON.stringify(Object.values(keys)).toLowerCase());
  return infer || sources.some((source) => source.startsWith(`${wanted}.`)) || named.some((text) => text.includes(wanted));
}

/** Filters and transforms a node's raw records. */
export async function createPreparer(shape: RecordShape, parameters: ParameterValues): Promise<Preparer> {
  const steps = await compileSteps(shape.transformations, parameters);
  const passes = compileFilters(shape.filters, parameters);
  const deleteWhen = shape.deleteWhen && compileFilter(shape.deleteWhen, parameters);
  const hides = shape.transformations.some(isHiding);
  // A dead letter holds the earliest form of its record that is one row and shows nothing hidden.
  const keptAfter = hides ? steps.length : shape.transformations.findLastIndex(({ type }) => type === "explode") + 1;
  const seen = new SeenKeys();
  const sought = new Map<string, boolean>();
  const cursorOf = (raw: object): Whole | null =>
    shape.cursor ? (toMicros(valueAt(raw, shape.cursor.path), shape.cursor.format) ?? null) : null;

  const matters = remembering((key) => mayBeLoaded(shape, key));

  function unreadable(raw: unknown, index: number, scope: Scope): Candidate {
    const malformed = raw instanceof Malformed ? raw : new Malformed(raw, "The record is not an object.");
    const [record = {}] = isReadable(malformed.guess) ? transform(malformed.guess, steps, scope) : [];
    return { record, kept: malformed.raw, applied: 0, index, isDelete: false, cursor: null, problem: malformed.message };
  }

  function prepare(page: RecordPage): { candidates: Candidate[]; filtered: unknown[] } {
    const had = page.applied ?? 0;
    const applied = had === TYPED ? TYPED : Math.max(had, keptAfter);
    const early = had === TYPED ? [] : steps.slice(had, applied);
    const late = had === TYPED ? [] : steps.slice(applied);
    const scope: Scope = { ...page.scope, parameters };
    let problem: string | undefined;
    const watched: StepScope = {
      ...scope,
      sought,
      clash(key, step) {
        if (matters(key))
          problem ??= `${step} gives two different values the key ${key}. Rename or remove one of them before it.`;
      },
    };
    const candidates: Candidate[] = [];
    const filtered: unknown[] = [];
    for (let index = 0; index < page.records.length; index++) {
      const raw = page.records[index];
      if (!isReadable(raw)) {
        candidates.push(unreadable(raw, index, scope));
        continue;
      }
      // A delete marker seldom has the values that filters look at, so it is not put to them.
      const isDelete = page.deletes === true || (had === 0 && deleteWhen?.(raw) === true);
      if (!isDelete && had === 0) {
        seen.add(raw);
        if (shape.filters.length > 0 && !passes(raw)) {
          filtered.push(raw);
          continue;
        }
      }
      const cursor = cursorOf(raw);
      if (steps.length === 0) candidates.push({ record: raw, kept: raw, applied, index, isDelete, cursor, problem: undefined });
      else {
        const rows = transform(raw, early, isDelete ? scope : watched);
        // A dead letter would hold the record as it is now, with one of the two values gone.
        if (problem !== undefined) throw new PenstockError("source_failed", problem);
        for (const kept of rows) {
          const record = transform(kept, late, isDelete ? scope : watched)[0] as object;
          candidates.push({ record, kept, applied, index, isDelete, cursor, problem });
          problem = undefined;
        }
      }
    }
    return { candidates, filtered };
  }

  return { hides, seen, sought, prepare };
}
