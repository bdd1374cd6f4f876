// The client's own Metadata and Fetch need Kafka 2.7. These older versions are in every broker from 2.3 to 4.
import { type Connection, createAPI, listOffsetsV5, metadataV10, type Reader, ResponseError, Writer } from "@platformatic/kafka";
import type { Broker } from "../../manifest/kafka/rules.ts";
import type { Identity } from "./offsets.ts";

export interface Topic {
  readonly name: string;
  readonly errorCode: number;
  readonly isInternal: boolean;
  readonly clusterId?: string;
  /** The leader of each partition, by its number. One that has none is undefined. */
  readonly leaders: ReadonlyMap<number, Broker | undefined>;
}

export interface Fetched {
  readonly aborted: readonly { readonly producerId: bigint; readonly firstOffset: bigint }[];
  /** Record batches, of which the last may be cut off. */
  readonly bytes: Buffer;
}

const KEYS = { fetch: 1, listOffsets: 2, metadata: 3, apiVersions: 18 };
const FETCH_VERSION = 11;
/** That of Metadata which first gives a topic's id, in Kafka 2.8. */
const TOPIC_ID_VERSION = 10;
const READ_COMMITTED = 1;
const CONSUMER = -1;
const FETCH_BYTES = 2 * 2 ** 20;
const FETCH_WAIT_MS = 500;

function list<T>(reader: Reader, item: () => T): T[] {
  return reader.readArray(item, false, false);
}

function call<T>(
  connection: Connection,
  key: number,
  version: number,
  request: Writer,
  parse: (reader: Reader) => T,
): Promise<T> {
  const api = createAPI<[], T>(
    key,
    version,
    () => request,
    (_id, _key, _version, reader) => parse(reader),
    false,
    false,
  );
  return api.async(connection);
}

export function refusal(errorCode: number): Error {
  return new ResponseError(KEYS.metadata, 0, { "/": [errorCode, null] }, undefined);
}

function check(errorCode: number): void {
  if (errorCode !== 0) throw refusal(errorCode);
}

/** The broker's newest version of Metadata, or none if it is too old to read from. */
export function metadataVersion(connection: Connection): Promise<number | undefined> {
  return call(connection, KEYS.apiVersions, 0, Writer.create(), (reader) => {
    check(reader.readInt16());
    const apis = list(reader, () => ({ key: reader.readInt16(), least: reader.readInt16(), most: reader.readInt16() }));
    const most = (key: number): number => apis.find((api) => api.key === key)?.most ?? 0;
    return most(KEYS.fetch) >= FETCH_VERSION ? most(KEYS.metadata) : undefined;
  });
}

/** Of one topic, or of all. From version 4 on, asking creates no topic. */
export function metadata(connection: Connection, newest: number, topic?: string): Promise<Topic[]> {
  const version = Math.min(4, newest);
  const request =
    topic === undefined ? Writer.create().appendInt32(-1) : Writer.create().appendInt32(1).appendString(topic, false);
  if (version >= 4) request.appendBoolean(false);
  return call(connection, KEYS.metadata, version, request, (reader) => {
    if (version >= 3) reader.readInt32(); // throttle time
    const brokers = new Map(
      list(reader, () => {
        const broker = [reader.readInt32(), { host: reader.readString(false), port: reader.readInt32() }] as const;
        reader.readNullableString(false); // rack
        return broker;
      }),
    );
    const clusterId = reader.readNullableString(false) ?? undefined;
    reader.readInt32(); // controller
    const partition = (): [number, Broker | undefined] => {
      reader.readInt16(); // an error here only says that there is no leader, or that a replica is down
      const [index, leader] = [reader.readInt32(), reader.readInt32()];
      list(reader, () => reader.readInt32()); // replicas
      list(reader, () => reader.readInt32()); // those in sync
      return [index, brokers.get(leader)];
    };
    return list(reader, () => ({
      errorCode: reader.readInt16(),
      name: reader.readString(false),
      isInternal: reader.readBoolean(),
      clusterId,
      leaders: new Map(list(reader, partition)),
    }));
  });
}

/** Brokers that are too old, or whose protocol is held back to such a version, give none. */
export async function topicIdOf(connection: Connection, newest: number, topic: string): Promise<Identity["topicId"]> {
  if (newest < TOPIC_ID_VERSION) return undefined;
  // The client's own reading would throw for a partition's error, such as a replica that is down.
  const api = createAPI<[string[]], string>(
    KEYS.metadata,
    TOPIC_ID_VERSION,
    metadataV10.createRequest,
    (_id, _key, _version, reader) => {
      reader.readInt32(); // throttle time
      reader.readArray(() => [reader.readInt32(), reader.readString(), reader.readInt32(), reader.readNullableString()]); // brokers
      reader.readNullableString(); // cluster
      reader.readInt32(); // controller
      reader.readUnsignedVarInt(); // one topic
      check(reader.readInt16());
      reader.readNullableString();
      return reader.readUUID();
    },
  );
  const id = await api.async(connection, [topic]);
  return /[^0-]/.test(id) ? id : undefined;
}

/** A partition's first offset, or the one after its last message that no open transaction holds back. */
export async function offsetAt(
  connection: Connection,
  name: string,
  partitionIndex: number,
  edge: "start" | "end",
): Promise<number> {
  const partitions = [{ partitionIndex, currentLeaderEpoch: -1, timestamp: edge === "start" ? -2n : -1n }];
  const { topics } = await listOffsetsV5.api.async(connection, CONSUMER, READ_COMMITTED, [{ name, partitions }]);
  const offset = Number(topics[0]?.partitions[0]?.offset);
  if (offset >= 0) return offset;
  throw new Error("it gave no offset");
}

export function fetchFrom(connection: Connection, topic: string, partition: number, offset: number): Promise<Fetched> {
  const request = Writer.create()
    .appendInt32(CONSUMER)
    .appendInt32(FETCH_WAIT_MS)
    .appendInt32(1) // the fewest bytes
    .appendInt32(FETCH_BYTES)
    .appendInt8(READ_COMMITTED)
    .appendInt32(0) // no session
    .appendInt32(-1)
    .appendInt32(1) // one topic
    .appendString(topic, false)
    .appendInt32(1) // one partition
    .appendInt32(partition)
    .appendInt32(-1) // any leader epoch
    .appendInt64(BigInt(offset))
    .appendInt64(-1n) // a follower's log start
    .appendInt32(FETCH_BYTES)
    .appendInt32(0) // no topic to forget
    .appendString("", false); // no rack
  return call(connection, KEYS.fetch, FETCH_VERSION, request, (reader) => {
    reader.readInt32(); // throttle time
    check(reader.readInt16());
    reader.skip(8); // the session, and one topic
    reader.readString(false);
    reader.skip(8); // one partition, and its number
    check(reader.readInt16());
    reader.skip(24); // its high watermark, last stable offset and start
    const aborted = list(reader, () => ({ producerId: reader.readInt64(), firstOffset: reader.readInt64() }));
    reader.readInt32(); // a replica to prefer
    return { aborted, bytes: reader.readNullableBytes(false) ?? Buffer.alloc(0) };
  });
}
