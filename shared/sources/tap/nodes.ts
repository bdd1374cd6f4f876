import { PenstockError } from "../../core/errors.ts";
import { digest } from "../../core/json.ts";
import { childOf } from "../../core/paths.ts";
import type { CommonSpec } from "../../manifest/records.ts";
import type { Tap, TapNode } from "../../manifest/tap/schema.ts";
import { columnNameFor } from "../../records/column-names.ts";
import type { RecordShape } from "../../records/shape.ts";
import { recordShapeOf } from "../../records/shape-of.ts";
import type { NodeShape, Selection, SourceSetup } from "../source.ts";
import { tableShapeOf, writeModeOf } from "../table-shape.ts";
import { isFullTable, keysOf, propertiesOf, type Stream } from "./catalog.ts";
import { filledIn } from "./program.ts";

/** A stream as one connection loads it. */
export interface StreamNode {
  readonly shape: NodeShape;
  readonly stream: Stream;
  /** The tap is never given a state for it. */
  readonly isAlwaysFull: boolean;
  /** It has no keys, and nobody has said whether the tap sends it whole or sends only what is new. */
  readonly isUnsettled: boolean;
  /** Whether a read, with or without a state, takes the place of the stored rows. */
  replaces(hasState: boolean): boolean;
}

const PLAIN_NODE: TapNode = { uniqueKeys: [], isFullRefresh: false, recordFilter: [], transformations: [] };

function streamFor(name: string, { stream: wanted = name, metadata }: TapNode, streams: readonly Stream[]): Stream {
  const found = streams.find(({ entry }) => entry.tap_stream_id === wanted) ?? streams.find((each) => each.name === wanted);
  if (found) return { ...found, metadata: { ...found.metadata, ...metadata } };
  const names = streams.map((each) => each.name).join(", ");
  throw new PenstockError("not_found", `The tap has no stream ${wanted}, which the node ${name} loads. It has: ${names}.`);
}

/** The catalog's types hold only for records as the tap gave them. What it leaves open is inferred. */
function recordsOf(node: TapNode, stream: Stream, chosen = node.defaultFields as readonly string[] | undefined): RecordShape {
  const shape = recordShapeOf(node, chosen);
  if (!shape.infer || node.transformations.length > 0) return shape;
  const names: string[] = [];
  const fields = propertiesOf(stream).flatMap(([key, type]) => {
    const name = columnNameFor(key, names);
    if (name !== key || (!type && !chosen?.length)) return [];
    names.push(name);
    return [[name, { type: type ?? "string", dataPath: [key] as string[] }] as const];
  });
  const typed = recordShapeOf({ ...node, fields: Object.fromEntries(fields) }, chosen);
  return { ...typed, infer: typed.infer || !chosen?.length };
}

function nodeOf(tap: Tap, setup: SourceSetup, name: string, given: TapNode, stream: Stream): StreamNode {
  const node = { ...given, uniqueKeys: given.uniqueKeys.length > 0 ? given.uniqueKeys : keysOf(stream) };
  const stated = node.write?.mode;
  const missing = node.uniqueKeys.find((key) => node.fields && !Object.hasOwn(node.fields, key));
  if (missing !== undefined || (stated === "upsert" && node.uniqueKeys.length === 0)) {
    const why = missing === undefined ? "is upserted, and the tap gives it no key" : `lacks a field for the tap's key ${missing}`;
    throw new PenstockError("failed_precondition", `The node ${name} ${why}. Give it uniqueKeys.`);
  }
  const mode = tap.fullLoad && !stated ? "replace" : writeModeOf(node, isFullTable(stream) ? "everything" : "changes");
  const table = tableShapeOf(name, node, mode, { updates: "always" });
  // A secret can be changed, and so can the code, without a new start.
  const settings = setup.redactor.json(filledIn(tap.settings, setup.parameters));
  const filterValues = node.recordFilter.map(({ valuesFromParameter }) => childOf(setup.parameters, valuesFromParameter ?? ""));
  return {
    stream,
    shape: {
      name,
      records: recordsOf(node, stream, (childOf(setup.selection, name) as Selection[string] | undefined)?.fields),
      table,
      stateKey: digest([stream.name, node.metadata, settings, node.recordFilter, filterValues, table.table, table.keys]),
      maxDeadLetterRatio: node.maxDeadLetterRatio ?? (setup.spec as CommonSpec).maxDeadLetterRatio,
      builtBy: "tap",
    },
    isAlwaysFull: tap.fullLoad || mode === "replace",
    isUnsettled: mode === "append" && !stated,
    replaces: (hasState) => mode === "replace" || (mode === "append" && !stated && !hasState),
  };
}

/** Refuses two nodes of one name or table. A stream that nobody declared is only known now. */
export function checkDistinct(shapes: readonly Pick<NodeShape, "name" | "table">[]): void {
  const owners = new Map<string, string>();
  for (const { name, table } of shapes) {
    for (const taken of table ? [`node ${name}`, table.table] : [`node ${name}`]) {
      const owner = owners.get(taken);
      if (owner !== undefined) {
        const advice = "List the tap's streams under its nodes, and give one of them another name";
        throw new PenstockError("failed_precondition", `${owner} and ${name} would have one name or table. ${advice}.`);
      }
      owners.set(taken, name);
    }
  }
}

/** The nodes that the connection loads. */
export function nodesOf(tap: Tap, setup: SourceSetup, streams: readonly Stream[]): StreamNode[] {
  const declared = Object.entries(tap.nodes ?? {});
  const all = declared.length > 0 ? declared : streams.map(({ name }): [string, TapNode] => [name, PLAIN_NODE]);
  const unknown = Object.keys(setup.selection ?? {}).find((chosen) => !all.some(([name]) => name === chosen));
  if (unknown !== undefined) {
    const names = all.map(([name]) => name).join(", ");
    throw new PenstockError("not_found", `The connection chooses the node ${unknown}, and the tap has only: ${names}.`);
  }
  const nodes = all
    .filter(([name]) => !setup.selection || Object.hasOwn(setup.selection, name))
    .map(([name, node]) => nodeOf(tap, setup, name, node, streamFor(name, node, streams)));
  checkDistinct(nodes.map(({ shape }) => shape));
  return nodes;
}
