import { isRecord } from "../../../core/exact.ts";
import { childOf, setKey, valueAt } from "../../../core/paths.ts";
import { type KnownTypes, Malformed, type RecordShape } from "../../../records/shape.ts";
import type { Batch, Table } from "../formats/table.ts";
import { originOf, outcomeOf } from "../lineage.ts";
import { ColumnSpelling, type Evidence, noEvidence } from "./column.ts";

/** By each column's path, as JSON. */
export type Survey = Record<string, Evidence>;

interface Watched {
  readonly column: ColumnSpelling;
  /** The object in a record that holds the value, and the key there. */
  readonly parent: readonly string[];
  readonly key: string;
}

const SPELLED: ReadonlySet<string> = new Set(["integer", "number", "decimal", "date", "datetime"]);
/** Widening such a column afterwards changes no value. */
const HARMLESS = new Set(["integer number", "date datetime"]);

function holderOf(record: unknown, parent: readonly string[]): Record<string, unknown> | undefined {
  const holder = parent.length === 0 ? record : valueAt(record, parent);
  return isRecord(holder) && !(holder instanceof Malformed) ? holder : undefined;
}

/** A survey in which these columns are known to hold text. */
export function surveyWith(texts: readonly string[] = []): Survey {
  return Object.fromEntries(texts.map((name) => [JSON.stringify([name]), { ...noEvidence(), family: "text" }]));
}

/** Decides how each column of one file is spelled, from all that it is shown, and writes the values in the plain spelling. */
export class Speller {
  readonly survey: Survey;
  readonly #shape: RecordShape;
  readonly #known: readonly string[];
  readonly #columns = new Map<string, Watched>();
  #watched: Watched[] = [];
  #table: Table | undefined;
  #types: KnownTypes | undefined;
  #hasSemicolons = false;

  /** `known` are the columns of earlier files, whose order is kept whichever file is read first. */
  constructor(shape: RecordShape, survey: Survey, known: readonly string[] = []) {
    this.#known = known;
    this.#shape = shape;
    this.survey = survey;
  }

  #watch(path: readonly string[], declared?: ColumnSpelling["type"]): Watched {
    const id = JSON.stringify(path);
    this.survey[id] ??= noEvidence();
    const column = new ColumnSpelling(path.join("."), this.survey[id], declared, this.#shape.decimal);
    const watched = this.#columns.get(id) ?? { column, parent: path.slice(0, -1), key: path.at(-1) ?? "" };
    this.#columns.set(id, watched);
    return watched;
  }

  /** Says which table the next batches are of. */
  enter(table: Table): void {
    const shape = this.#shape;
    const declared = shape.fields.flatMap((field) => {
      const { paths, isChanged } = originOf(shape, field.path ?? field.name);
      return SPELLED.has(field.type) && field.format === undefined && !isChanged ? paths.map((path) => ({ path, field })) : [];
    });
    const inferred = shape.infer && table.isText ? (table.columns ?? []).filter((name) => outcomeOf(shape, name)) : [];
    this.#watched = [
      ...new Set([
        ...declared.map(({ path, field }) => this.#watch(path, field.type)),
        ...inferred.map((name) => this.#watch([name])),
      ]),
    ];
    this.#table = table;
    this.#types = undefined;
    this.#hasSemicolons ||= table.hasSemicolons === true;
  }

  /** Says whether what it has now seen changes the meaning of values that it was shown before. */
  observe({ records, locate }: Batch): boolean {
    let isChanged = false;
    let index = 0;
    const where = (): string => locate(index);
    for (const { column, parent, key } of this.#watched) {
      const { type, convention, hasVoted, evidence } = column;
      column.forgetReadings();
      for (index = 0; index < records.length && evidence.family !== "text"; index++) {
        const value = holderOf(records[index], parent)?.[key];
        if (value !== null && value !== undefined) column.observe(value, where);
      }
      if (column.type !== type) this.#types = undefined;
      isChanged ||= hasVoted && column.convention !== convention;
      isChanged ||= type !== undefined && column.type !== type && !HARMLESS.has(`${type} ${column.type}`);
    }
    return isChanged;
  }

  /** After the last batch: what is still in doubt. An inferred column that is in doubt becomes text. */
  conclude(): { readonly message: string; readonly isDeclared: boolean }[] {
    const columns = [...this.#columns.values()].map(({ column }) => column);
    const writesCommas = (column: ColumnSpelling): boolean =>
      column.evidence.family === "number" && column.type !== "string" && column.convention === 1;
    const suspectsComma = this.#hasSemicolons || columns.some(writesCommas);
    return columns.flatMap((column) => {
      const message = column.doubt(suspectsComma);
      if (message === undefined) return [];
      if (!column.isDeclared) column.evidence.family = "text";
      this.#types = undefined;
      return { message, isDeclared: column.isDeclared };
    });
  }

  /** Changes the records in place. Unless they have just been observed, every value is looked at. */
  respell({ records }: Batch, wasObserved: boolean): void {
    for (const { column, parent, key } of this.#watched) {
      column.isUnusual ||= !wasObserved;
      for (const record of column.needsRespelling ? records : []) {
        const holder = holderOf(record, parent);
        const value = childOf(holder, key);
        if (holder && typeof value === "string") setKey(holder, key, column.respell(value));
      }
      column.isUnusual = false;
      column.forgetReadings();
    }
  }

  /** The inferred columns that hold text. */
  get texts(): string[] {
    return [...this.#columns.values()].flatMap(({ column }) => (column.type === "string" ? column.name : []));
  }

  /** For inferred fields: the types of the table's columns, under the keys that they have after the transformations. */
  get types(): KnownTypes | undefined {
    if (!this.#shape.infer) return undefined;
    const table = this.#table;
    this.#types ??= new Map(
      [...new Set([...this.#known, ...(table?.columns ?? [])])].flatMap((name) => {
        const key = outcomeOf(this.#shape, name);
        const known = table?.isText
          ? { type: this.#columns.get(JSON.stringify([name]))?.column.type ?? "string" }
          : table?.types?.get(name);
        return key === undefined || known === undefined ? [] : [[key, known] as const];
      }),
    );
    return this.#types;
  }
}
