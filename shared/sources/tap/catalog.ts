import { PenstockError } from "../../core/errors.ts";
import { isRecord, stringifyJson, tryParseJson } from "../../core/exact.ts";
import { valueAt } from "../../core/paths.ts";
import type { ColumnType } from "../../records/shape.ts";
import type { Context } from "../source.ts";
import type { Program } from "./program.ts";

type Keys = Readonly<Record<string, unknown>>;

/** One entry of a tap's catalog. */
export interface Stream {
  /** As its records name it. */
  readonly name: string;
  readonly entry: Keys;
  /** Of the stream itself, and not of a property. */
  readonly metadata: Keys;
}

const MAX_CATALOG_BYTES = 32 * 2 ** 20;
const MAX_STREAMS = 1000;
const TYPES: readonly unknown[] = ["string", "integer", "number", "boolean", "object", "array"];
const FORMATS: ReadonlyMap<unknown, ColumnType> = new Map([
  ["date-time", "datetime"],
  ["date", "date"],
]);

function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function isOfStream(item: unknown): boolean {
  return listIn(valueAt(item, ["breadcrumb"])).length === 0;
}

function noCatalog(why: string): PenstockError {
  const form = '{"streams": [{"stream": "items", "schema": {}, "key_properties": ["id"]}]}';
  return new PenstockError("source_failed", `With --discover, the tap ${why}. It must print a catalog, such as ${form}`);
}

function streamOf(entry: unknown): Stream {
  const name = valueAt(entry, ["stream"]) ?? valueAt(entry, ["tap_stream_id"]);
  if (!isRecord(entry) || typeof name !== "string" || name === "") throw noCatalog("listed a stream without a name");
  const metadata = valueAt(listIn(entry.metadata).find(isOfStream), ["metadata"]);
  return { name, entry, metadata: isRecord(metadata) ? metadata : {} };
}

/** A tap that knows no `--discover` just runs, and its SCHEMA messages say the same. */
function entriesIn(text: string): unknown[] {
  const listed = valueAt(tryParseJson(text), ["streams"]);
  if (Array.isArray(listed)) return listed;
  const schemas = text.split("\n").flatMap((line) => {
    const message = line.includes('"SCHEMA"') && tryParseJson(line);
    return isRecord(message) && message.type === "SCHEMA" ? [[message.stream, message] as const] : [];
  });
  if (schemas.length === 0) throw noCatalog(text.trim() === "" ? "printed nothing" : "printed something else");
  return [...new Map(schemas).values()].map(({ type: _, ...entry }) => entry);
}

export async function discover(program: Program, context: Context): Promise<Stream[]> {
  const held: Buffer[] = [];
  let bytes = 0;
  const collect = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    for await (const chunk of chunks) {
      held.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_CATALOG_BYTES) throw noCatalog(`printed over ${MAX_CATALOG_BYTES / 2 ** 20} MB`);
    }
  };
  await program.run({ discover: true }, collect, context);
  const entries = entriesIn(new TextDecoder().decode(Buffer.concat(held)));
  if (entries.length === 0) throw noCatalog("listed no stream");
  if (entries.length > MAX_STREAMS) throw noCatalog(`listed over ${MAX_STREAMS} streams`);
  return entries.map(streamOf);
}

export function keysOf({ entry, metadata }: Stream): string[] {
  const lists = [metadata["table-key-properties"], metadata["view-key-properties"], entry.key_properties];
  return lists.map((list) => [list ?? []].flat().map(String)).find((list) => list.length > 0) ?? [];
}

/** The tap gives all of the stream in every run, whatever the state. */
export function isFullTable({ entry, metadata }: Stream): boolean {
  return (metadata["forced-replication-method"] ?? metadata["replication-method"] ?? entry.replication_method) === "FULL_TABLE";
}

/** None for a property that may be of several types, or of any. */
function typeOf(schema: unknown): ColumnType | undefined {
  const branches = listIn(valueAt(schema, ["anyOf"]) ?? valueAt(schema, ["oneOf"]) ?? [schema]);
  const types = branches.flatMap((branch) =>
    [valueAt(branch, ["type"])]
      .flat()
      .filter((type) => type !== "null")
      .map(
        (type) => (type === "string" && FORMATS.get(valueAt(branch, ["format"]))) || (TYPES.includes(type) ? type : undefined),
      ),
  );
  return new Set(types).size === 1 ? (types[0] as ColumnType | undefined) : undefined;
}

export function propertiesOf({ entry }: Stream): [name: string, type: ColumnType | undefined][] {
  const properties = valueAt(entry, ["schema", "properties"]);
  return Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => [name, typeOf(schema)]);
}

/** What `--catalog` gets: every stream, and these selected, each with all its properties. */
export function catalogText(all: readonly Stream[], selected: readonly Stream[]): string {
  const streams = all.map((listed) => {
    const chosen = selected.find(({ entry }) => entry === listed.entry);
    const { name, entry, metadata } = chosen ?? listed;
    const mark = (given: unknown): Keys => ({ ...(given as Keys), selected: chosen !== undefined });
    const properties = listIn(entry.metadata).filter((item) => !isOfStream(item)) as Keys[];
    return {
      stream: name,
      tap_stream_id: name,
      ...entry,
      schema: mark(entry.schema),
      metadata: [{ breadcrumb: [], metadata }, ...properties].map((item) => ({ ...item, metadata: mark(item.metadata) })),
    };
  });
  return stringifyJson({ streams });
}
