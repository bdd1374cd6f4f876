import { columnNameFor } from "../../records/column-names.ts";
import type { Path } from "../../sources/http/paging/names.ts";
import type { Written } from "../built.ts";
import { type ApiDocument, listOf, type Part, partOf, wordOf } from "./document.ts";

/** A schema with its `allOf`, `anyOf` and `oneOf` merged, one level deep. Each child is all the schemas that it may have. */
export interface Shape {
  /** Undefined when the schema allows several, or does not say. */
  readonly type?: string;
  readonly format?: string;
  readonly properties: ReadonlyMap<string, readonly unknown[]>;
  /** Undefined when it cannot be an array. */
  readonly items?: readonly unknown[];
}

export interface Member {
  readonly path: Path;
  readonly shape: Shape;
}

const TIMES: Readonly<Record<string, string>> = { "date-time": "datetime", date: "date" };
const PLAIN_TYPES = ["integer", "number", "boolean", "object", "array"];
/** Past this many, a search in a schema's depths stops. The shallow ones come first. */
const MAX_MEMBERS = 2000;

function variantsOf(document: ApiDocument, schemas: readonly unknown[]): Set<Part> {
  const variants = new Set(schemas.map((schema) => document.resolved(schema)));
  for (const { allOf, anyOf, oneOf } of variants) {
    for (const part of [allOf, anyOf, oneOf].flatMap(listOf)) variants.add(document.resolved(part));
  }
  return variants;
}

export function shapeOf(document: ApiDocument, schemas: readonly unknown[]): Shape {
  const [types, formats] = [new Set<string>(), new Set<string>()];
  const properties = new Map<string, unknown[]>();
  const items: unknown[] = [];
  for (const variant of variantsOf(document, schemas)) {
    const implied = variant.properties ? "object" : variant.items ? "array" : [];
    for (const type of [variant.type ?? implied].flat()) if (type !== "null") types.add(wordOf(type));
    if (variant.type === "string" || variant.format) formats.add(wordOf(variant.format));
    if (variant.items) items.push(...[variant.items].flat());
    for (const [key, schema] of Object.entries(partOf(variant.properties)))
      properties.set(key, [...(properties.get(key) ?? []), schema]);
  }
  if (types.has("number")) types.delete("integer");
  const only = (values: Set<string>): string | undefined => (values.size === 1 ? [...values][0] : undefined);
  return { type: only(types), format: only(formats), properties, items: types.has("array") ? items : undefined };
}

/** The properties of an object and of the objects in it, the shallow ones first. It does not enter arrays. */
export function membersOf(document: ApiDocument, root: Shape, depth: number): Member[] {
  const members: Member[] = [{ path: [], shape: root }];
  for (const { path, shape } of members) {
    if (path.length === depth || members.length > MAX_MEMBERS) break;
    for (const [key, schemas] of shape.properties) members.push({ path: [...path, key], shape: shapeOf(document, schemas) });
  }
  return members.slice(1);
}

export function isScalar({ type, properties, items }: Shape): boolean {
  return type !== undefined && type !== "object" && properties.size === 0 && !items;
}

/** The `fields` of records of this shape. Text takes any value, so it stands for every type that is in doubt. */
export function fieldsOf(document: ApiDocument, record: Shape): Record<string, Written> {
  const fields = new Map<string, Written>();
  for (const [key, schemas] of record.properties) {
    if (key === "__proto__") continue;
    const { type = "", format = "" } = shapeOf(document, schemas);
    const time = type === "string" && Object.hasOwn(TIMES, format) ? TIMES[format] : undefined;
    const name = columnNameFor(key, fields.keys());
    fields.set(name, {
      type: time ?? (PLAIN_TYPES.includes(type) ? type : "string"),
      dataPath: name === key ? undefined : [key],
    });
  }
  return Object.fromEntries(fields);
}
