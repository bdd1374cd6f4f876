import { PenstockError } from "../../core/errors.ts";
import { digest } from "../../core/json.ts";
import { childOf } from "../../core/paths.ts";
import { PLACE_COLUMNS } from "../../manifest/kafka/rules.ts";
import type { KafkaNode, KafkaSpec } from "../../manifest/kafka/schema.ts";
import { recordShapeOf } from "../../records/shape-of.ts";
import type { Discovering } from "../discovery.ts";
import type { NodeShape, Selection, SourceSetup, SourceType } from "../source.ts";
import { tableShapeOf, writeModeOf } from "../table-shape.ts";
import type { Cluster } from "./cluster.ts";
import { checkSameTopic, checkState, type Range, rangesAfter, type State, stateAt } from "./offsets.ts";
import { brokersOf, labelOf, topicOf } from "./settings.ts";

type Work = Range | { readonly ranges: readonly Range[] };

/** How far back from the end of each partition a sample of a `latest` node looks. */
const SAMPLE_OFFSETS = 100;

function shapeOf(name: string, node: KafkaNode, { spec, parameters, selection }: SourceSetup): NodeShape {
  const shape = recordShapeOf(node, (childOf(selection, name) as Selection[string] | undefined)?.fields);
  const added = PLACE_COLUMNS.filter((column) => !shape.fields.some((field) => field.name === column));
  const table = tableShapeOf(name, node, writeModeOf(node, "changes"), { updates: "always" });
  const filterValues = node.recordFilter.map(({ valuesFromParameter }) => childOf(parameters, valuesFromParameter ?? ""));
  return {
    name,
    records: { ...shape, fields: [...shape.fields, ...added.map((column) => ({ name: column, type: "integer" as const }))] },
    table,
    // Brokers come and go in one cluster, so they are no part of it.
    stateKey: digest([topicOf(node, parameters), node.recordFilter, filterValues, table.table, table.keys]),
    maxDeadLetterRatio: node.maxDeadLetterRatio ?? (spec as KafkaSpec).maxDeadLetterRatio,
  };
}

function open(setup: SourceSetup): Discovering {
  const { parameters, selection } = setup;
  const { nodes } = setup.spec as KafkaSpec;
  let cluster: Cluster | undefined;

  async function connect(): Promise<typeof import("./read.ts") & { readonly cluster: Cluster }> {
    const reading = await import("./read.ts");
    cluster ??= new reading.Cluster(setup);
    return { ...reading, cluster };
  }

  function nodeOf(name: string): KafkaNode {
    if (Object.hasOwn(nodes, name)) return nodes[name] as KafkaNode;
    throw new PenstockError("not_found", `The connector has no node ${name}. It has: ${Object.keys(nodes).join(", ")}.`);
  }

  return {
    capacity: { inFlight: 32, perTask: 1 },
    nodes: async () => Object.keys(selection ?? nodes).map((name) => shapeOf(name, nodeOf(name), setup)),
    async plan(name, { state, states, backfill }, context) {
      if (backfill) return [];
      const node = nodeOf(name);
      const topic = topicOf(node, parameters);
      const { cluster, rangesOf } = await connect();
      // Asked first, so that the offsets of a topic made anew in between are stored under the old id, which the next run notices.
      const identity = await cluster.identity(topic, context);
      let ranges = await rangesOf(cluster, topic, context);
      if (writeModeOf(node, "changes") === "replace") return [{ key: "all", work: { ranges }, replaces: {} }];
      checkSameTopic((state ?? {}) as State, identity, topic);
      if (state !== undefined) ranges = rangesAfter(state as State, ranges, topic);
      else if (node.startFrom === "latest") {
        ranges = ranges.map((range) => ({ ...range, from: Math.max(range.from, range.to - (states ? 0 : SAMPLE_OFFSETS)) }));
      }
      return [{ key: identity.topicId ?? "all", work: { ranges }, detail: { ...stateAt(ranges, "to"), ...identity } }];
    },
    async read(name, given, reader) {
      const work = given as Work;
      if ("ranges" in work) {
        for (const range of work.ranges) if (range.from < range.to) reader.spawn(range);
        return;
      }
      const { cluster, readRange } = await connect();
      await readRange(cluster, topicOf(nodeOf(name), parameters), shapeOf(name, nodeOf(name), setup).records, work, reader);
    },
    advance: (_, state, [result]) => (result?.committed ? result.unit.detail : state),
    /** Its nodes, and then the topics that none reads. */
    async resources(context) {
      const topics = (await (await connect()).cluster.topics(context)).filter(({ isInternal }) => !isInternal);
      const read = Object.entries(nodes).map(([name, node]) => ({
        name,
        topic: topicOf(node, parameters),
        primaryKey: node.uniqueKeys,
      }));
      const unread = topics.filter(({ name }) => !read.some((node) => node.topic === name || node.name === name));
      return [
        ...read.map(({ topic, ...node }) => {
          const partitions = topics.find(({ name }) => name === topic)?.leaders.size ?? 0;
          return { ...node, isSelectable: partitions > 0, metadata: { topic, partitions: String(partitions) } };
        }),
        ...unread.map(({ name, leaders }) => ({
          name,
          primaryKey: [],
          isSelectable: false,
          metadata: { topic: name, partitions: String(leaders.size) },
        })),
      ];
    },
    close: async () => cluster?.close(),
  };
}

export const sourceType: SourceType = {
  open,
  origins(given, parameters) {
    const spec = given as KafkaSpec;
    return brokersOf(spec, parameters).map((broker) => `${spec.ssl === false ? "kafka" : "kafka+tls"}://${labelOf(broker)}`);
  },
  checkState: (_spec, _node, state) => checkState(state),
};
