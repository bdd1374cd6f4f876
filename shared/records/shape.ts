import type { ExactNumber } from "../core/exact.ts";
import type { RecordFilter, Transformation } from "../manifest/records.ts";

export type ColumnType = "string" | "integer" | "number" | "boolean" | "date" | "datetime" | "decimal" | "object" | "array";

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  /** For `decimal`. */
  readonly precision?: number;
  readonly scale?: number;
  readonly description?: string;
  /** Its type was worked out from values, so it may be widened. */
  readonly inferred?: boolean;
  /** The record's key, when an inferred column could not be given that name. */
  readonly source?: string;
}

/** By key, the types that a source knows its values to have, where the values do not show it. Inference follows them. */
export type KnownTypes = ReadonlyMap<string, Pick<Column, "type" | "precision" | "scale">>;

export interface Field extends Column {
  /** Where the value is in the transformed record: keys, or a dotted string. The default is the name. */
  readonly path?: string | readonly string[];
  readonly format?: string;
  readonly onError?: "deadLetter" | "null" | "fail";
}

/** How one node's records become rows, whatever the type of source. It is plain JSON. */
export interface RecordShape {
  readonly fields: readonly Field[];
  /** Keys of a record that no field reads become columns too, and a value that does not fit such a column widens it. */
  readonly infer: boolean;
  /** The only inferred columns that are loaded. Left out, all are. */
  readonly chosen?: readonly string[];
  readonly keys: readonly string[];
  readonly filters: readonly RecordFilter[];
  readonly transformations: readonly Transformation[];
  /** A raw record that passes this is a delete marker. */
  readonly deleteWhen?: RecordFilter;
  /** Where a raw record says when it changed. Of two rows under one key, the greater value wins. */
  readonly cursor?: { readonly path: readonly string[]; readonly format?: string };
  /** The decimal mark of numeric text. The other mark may then group thousands. */
  readonly decimal?: "." | ",";
  /** A date in ISO 8601 is read even where its field has another format, as a spreadsheet's date cells must be. */
  readonly takesIso?: boolean;
  /** The records are XML, so a field that holds one value reads the text of an element with attributes. */
  readonly xml?: boolean;
}

/** What became of some records before the load. `in = landed + filtered + deadLetters`. */
export interface Tally {
  in: number;
  /** Rows and delete markers. */
  landed: number;
  filtered: number;
  deadLetters: number;
  /** Values that `onError: "null"` emptied. */
  nulled: number;
}

export type DeadLetterReason = "MalformedSource" | "CastFailed" | "MissingKey" | "DuplicateKey" | "ValidationFailed";

export interface Rejection {
  readonly reason: DeadLetterReason;
  readonly field?: string;
  /** Already redacted. */
  readonly message: string;
}

/** Stands among a page's records for one that the source could not read. It becomes a `MalformedSource` dead letter. */
export class Malformed {
  readonly raw: unknown;
  /** It is stored, so it must quote nothing of the record. */
  readonly message: string;
  /** The record as far as it could be read. The stored row under its key is kept. */
  readonly guess: unknown;

  constructor(raw: unknown, message: string, guess?: unknown) {
    this.raw = raw;
    this.message = message;
    this.guess = guess;
  }
}

/** A row of a file that is no record, such as its totals. It hides no key, so rows that the read lacks are gone for sure. */
export class StrayRow extends Malformed {}

export type ParameterValues = Readonly<Record<string, string | number | boolean | ExactNumber>>;
