import { PenstockError } from "../core/errors.ts";
import { ExactNumber } from "../core/exact.ts";
import { childOf } from "../core/paths.ts";
import { type Cast, castOf } from "./cast/index.ts";
import { toInteger } from "./cast/numbers.ts";
import { columnNameFor } from "./column-names.ts";
import type { Column, ColumnType, Field, KnownTypes, RecordShape } from "./shape.ts";

const MAX_INFERRED_COLUMNS = 2000;

/** `long` is an integer that a double would change. A decimal has its precision and scale after it. */
type Kind = ColumnType | "long" | `decimal ${number} ${number}`;

const WIDER: Readonly<Record<string, Kind>> = { "integer number": "number", "date datetime": "datetime", "integer long": "long" };

/** The kind that holds the values of both. */
function join(a: Kind, b: Kind): Kind {
  return a === b ? a : (WIDER[a < b ? `${a} ${b}` : `${b} ${a}`] ?? "string");
}

function typeOf(kind: Kind): Pick<Column, "type" | "precision" | "scale"> {
  const [type, precision, scale] = kind.split(" ");
  if (type === "decimal") return { type, precision: Number(precision), scale: Number(scale) };
  return { type: type === "long" ? "integer" : (type as ColumnType) };
}

/** Whether the digits are those of a double, as `0.10000000000000001` are. */
function isDouble(text: string): boolean {
  const significant = (number: string): string => number.replace(/[eE].*|[-.]/g, "").replace(/^0+/, "");
  const digits = significant(text);
  const value = Number(text);
  if (digits === "") return true;
  if (!Number.isFinite(value) || digits.length > 100) return false;
  return digits === significant(value.toPrecision(digits.length)) || digits === significant(value.toExponential());
}

export function kindOfDigits(text: string): Kind {
  if (!/^-?\d+$/.test(text)) return isDouble(text) ? "number" : "string";
  const whole = toInteger(text);
  if (whole === undefined) return "string";
  return typeof whole === "bigint" ? "long" : "integer";
}

function kindOf(value: unknown): Kind {
  if (typeof value === "string") return "string";
  if (typeof value === "number") return Number.isSafeInteger(value) ? "integer" : "number";
  if (typeof value === "boolean") return "boolean";
  if (value instanceof ExactNumber || typeof value === "bigint") return kindOfDigits(String(value));
  return Array.isArray(value) ? "array" : "object";
}

/** A type that the source states. With a `cast`, it counts only for the values that fit. */
interface Known {
  readonly kind: Kind;
  readonly cast?: Cast;
}

function kindGiven({ kind, cast }: Known, value: unknown): Kind {
  if (cast && cast(value) === undefined) return kindOf(value);
  if (kind !== "integer" || (typeof value === "string" && value.length < 16)) return kind;
  return Number.isSafeInteger(toInteger(value)) ? "integer" : "long";
}

/** Works out columns for the keys that no declared field reads. A key gets its column with its first value that is not null. */
export class Inference {
  readonly #shape: RecordShape;
  readonly #declared: ReadonlySet<string>;
  readonly #columns = new Map<string, { readonly name: string; kind: Kind }>();
  #fields: readonly Field[] | undefined;
  #types: KnownTypes | undefined;
  #known = new Map<string, Known>();
  /** By their places in the last record, the keys whose columns no value could change. */
  #settled: (string | undefined)[] = [];

  constructor(shape: RecordShape) {
    this.#shape = shape;
    const keysRead = ({ name, path = name }: Field): string[] => (typeof path === "string" ? [path] : path.slice(0, 1));
    this.#declared = new Set(shape.fields.flatMap((field) => [field.name, ...keysRead(field)]));
  }

  /** For the records after this. A transformation may have changed a value, and then its known type counts only if it fits. */
  expect(types: KnownTypes | undefined): void {
    if (types === this.#types) return;
    this.#types = types;
    this.#known = new Map();
    this.#settled = [];
    for (const [name, column] of types ?? []) {
      const kind = column.type === "decimal" ? (`decimal ${column.precision ?? 0} ${column.scale ?? 0}` as const) : column.type;
      const cast = this.#shape.transformations.length > 0 ? castOf({ name, ...column }, this.#shape) : undefined;
      this.#known.set(name, { kind, cast });
    }
  }

  observe(record: object): void {
    const settled = this.#settled;
    let place = 0;
    for (const key in record) {
      if (place >= settled.length || settled[place] !== key) {
        const isSettled = this.#observeValue(key, (record as Record<string, unknown>)[key]);
        settled[place] = isSettled ? key : undefined;
      }
      place++;
    }
  }

  observeKey(record: object): void {
    for (const key of this.#shape.keys) this.#observeValue(key, childOf(record, key));
  }

  /** The same array until something changes. */
  get fields(): readonly Field[] {
    this.#fields ??= this.#listFields();
    return this.#fields;
  }

  /** Says whether the key's column is now as wide as any value could make it. */
  #observeValue(key: string, value: unknown): boolean {
    if (value === null || value === undefined) return false;
    const column = this.#columns.get(key);
    const known = this.#types && this.#known.get(key);
    const kind = known ? kindGiven(known, value) : kindOf(value);
    if (!column) {
      if (this.#declared.has(key)) return true;
      this.#addColumn(key, kind);
      return false;
    }
    if (column.kind !== kind) {
      const wider = join(column.kind, kind);
      if (wider !== column.kind && wider !== "long") this.#fields = undefined;
      column.kind = wider;
    }
    return column.kind === "string" || (known !== undefined && !known.cast && known.kind !== "integer");
  }

  #addColumn(key: string, kind: Kind): void {
    if (this.#columns.size >= MAX_INFERRED_COLUMNS) {
      throw new PenstockError(
        "resource_exhausted",
        `The records have more than ${MAX_INFERRED_COLUMNS} different keys, which is the limit for inferred columns. ` +
          "Declare fields or, if the keys are ids, set keysAsRows.",
      );
    }
    const { fields, keys } = this.#shape;
    const taken = [...keys, ...[...fields, ...this.#columns.values()].map(({ name }) => name)];
    this.#columns.set(key, { name: columnNameFor(key, taken), kind });
    this.#fields = undefined;
  }

  #listFields(): Field[] {
    const { fields, keys, chosen } = this.#shape;
    // The loader needs a column for each part of the key, even one that has only been null. Any type can widen an integer.
    const nullKeys = keys.filter((key) => !this.#declared.has(key) && !this.#columns.has(key));
    const columns = [...this.#columns, ...nullKeys.map((name) => [name, { name, kind: "integer" }] as const)];
    const places = new Map([...this.#known.keys()].map((key, index) => [key, index]));
    columns.sort(([a], [b]) => (places.get(a) ?? places.size) - (places.get(b) ?? places.size));
    const inferred = columns.map(([key, { name, kind }]): Field => {
      const field = { name, ...typeOf(kind), path: [key], inferred: true } as const;
      return name === key ? field : { ...field, source: key };
    });
    return [...fields, ...inferred.filter(({ name }) => chosen?.includes(name) ?? true)];
  }
}
