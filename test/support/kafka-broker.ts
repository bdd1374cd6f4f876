// A broker of one node for what librdkafka's mock cluster lacks: transaction markers, compaction, SASL, TLS and faults on demand.
import { once } from "node:events";
import { createServer } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { createRecordsBatch, IS_CONTROL, Reader, Writer } from "@platformatic/kafka";
import { onTestFinished } from "vitest";

const bytesOf = (value) =>
  value === null || Buffer.isBuffer(value) ? value : Buffer.from(typeof value === "string" ? value : JSON.stringify(value));
const list = (writer, items, write) => writer.appendArray(items, (_, item) => write(item), false, false);

export class Partition {
  start = 0;
  end = 0;
  /** Where an open transaction begins. */
  stable?: number;
  batches = [];
  aborted = [];

  /** Each message is a value, or `[key, value]`. `span` is how many offsets the batch had before it was compacted. */
  add(messages, { producer, isControl = false, span = messages.length, compression = "none" } = {}) {
    const records = messages
      .map((each) => (Array.isArray(each) ? each : [null, each]))
      .map(([key, value]) => ({ key: bytesOf(key), value: bytesOf(value), topic: "" }));
    const options = { compression, ...(producer && { producerId: BigInt(producer), transactionalId: "t" }) };
    const bytes = createRecordsBatch(records, options).buffer;
    bytes.writeBigInt64BE(BigInt(this.end));
    if (isControl) bytes.writeInt16BE(bytes.readInt16BE(21) | IS_CONTROL, 21);
    bytes.writeInt32BE(span - 1, 23);
    this.end += span;
    this.batches.push({ bytes, next: this.end });
    return this;
  }

  /** Ends a producer's transaction. One that is aborted says where it began. */
  finish(producer, abortedFrom?: number) {
    this.add([[Buffer.from([0, 0, 0, abortedFrom === undefined ? 1 : 0]), Buffer.alloc(6)]], { producer, isControl: true });
    if (abortedFrom !== undefined) this.aborted.push({ producer, from: abortedFrom, next: this.end });
    return this;
  }
}

export class TestBroker {
  /** Of the topic `orders`. */
  partitions = [new Partition()];
  /** The most whole batches in an answer. Half of the next follows them. */
  batchesPerFetch = 100;
  /** Called before each fetch. It may give an error code, or "drop" to cut the connection. */
  onFetch = (_offset: number): number | "drop" | undefined => undefined;
  port = 0;
  /** Without one it is a broker from before topics had ids. */
  topicId?: string;
  clusterId: string | null = null;
  /** Another port to name as the leader's. */
  advertised?: number;
  connections = 0;
  #login?: string;

  /** With a `login`, it wants SASL PLAIN. Outside a test, `onEnd` is given what stops it. */
  static async start({ tls, login, onEnd = onTestFinished } = {}) {
    const broker = new TestBroker();
    broker.#login = login;
    const sockets = [];
    const serve = (socket) => broker.#serve(socket);
    const server = tls ? createTlsServer(tls, serve) : createServer(serve);
    server.on("connection", (socket) => {
      broker.connections = sockets.push(socket);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    broker.port = server.address().port;
    onEnd(() => {
      for (const socket of sockets) socket.destroy();
      server.close();
    });
    return broker;
  }

  get address() {
    return `127.0.0.1:${this.port}`;
  }

  #serve(socket) {
    const session = { isKnown: !this.#login };
    let held = Buffer.alloc(0);
    socket
      .on("error", () => {})
      .on("data", (chunk) => {
        held = Buffer.concat([held, chunk]);
        if (held[0] !== 0) return socket.destroy();
        while (held.length >= 4 && held.length >= 4 + held.readInt32BE()) {
          const request = Reader.from(held.subarray(4, 4 + held.readInt32BE()));
          held = held.subarray(4 + held.readInt32BE());
          const [key, version, id] = [request.readInt16(), request.readInt16(), request.readInt32(), request.readString(false)];
          const answer = this.#answer(key, version, request, Writer.create().appendInt32(id), session);
          if (!answer) return socket.destroy();
          socket.write(answer.prependLength().buffer);
        }
      });
  }

  #answer(key, version, request, out, session) {
    if (key === 18)
      return list(out.appendInt16(0), [1, 3], (api) =>
        out
          .appendInt16(api)
          .appendInt16(0)
          .appendInt16(api === 3 && !this.topicId ? 9 : 12),
      );
    if (key === 17)
      return list(out.appendInt16(request.readString(false) === "PLAIN" ? 0 : 33), ["PLAIN"], (name) =>
        out.appendString(name, false),
      );
    if (key === 36) {
      session.isKnown = `${request.skip(1).readBytes()}` === `\0${this.#login.replace(":", "\0")}`;
      return out
        .appendTaggedFields()
        .appendInt16(session.isKnown ? 0 : 58)
        .appendString(null)
        .appendBytes(Buffer.alloc(0))
        .appendInt64(0n)
        .appendTaggedFields();
    }
    if (!session.isKnown) return undefined;
    if (key === 3 && version === 10) return this.#topicId(out);
    out.appendInt32(0);
    return key === 3 ? this.#metadata(request, out) : key === 2 ? this.#offsets(request, out) : this.#fetch(request, out);
  }

  #topicId(out) {
    out
      .appendTaggedFields()
      .appendInt32(0)
      .appendArray([], () => {})
      .appendString(this.clusterId)
      .appendInt32(1);
    const topic = () =>
      out
        .appendInt16(0)
        .appendString("orders")
        .appendUUID(this.topicId)
        .appendBoolean(false)
        .appendArray([], () => {})
        .appendInt32(0);
    return out.appendArray(["orders"], topic).appendInt32(0).appendTaggedFields();
  }

  #metadata(request, out) {
    const name = request.readInt32() < 0 ? "orders" : request.readString(false);
    out
      .appendInt32(1)
      .appendInt32(1)
      .appendString("127.0.0.1", false)
      .appendInt32(this.advertised ?? this.port)
      .appendInt16(-1);
    out
      .appendString(this.clusterId, false)
      .appendInt32(1)
      .appendInt32(1)
      .appendInt16(name === "orders" ? 0 : 3)
      .appendString(name, false)
      .appendBoolean(false);
    return list(out, [...this.partitions.keys()], (index) =>
      out.appendInt16(0).appendInt32(index).appendInt32(1).appendInt32(0).appendInt32(0),
    );
  }

  #offsets(request, out) {
    const isCommitted = request.skip(4).readInt8() === 1;
    const name = request.skip(4).readString(false);
    const index = request.skip(4).readInt32();
    const { start, end, stable = end } = this.partitions[index];
    const offset = request.skip(4).readInt64() === -2n ? start : isCommitted ? stable : end;
    out.appendInt32(1).appendString(name, false).appendInt32(1).appendInt32(index).appendInt16(0);
    return out.appendInt64(-1n).appendInt64(BigInt(offset)).appendInt32(0);
  }

  #fetch(request, out) {
    const name = request.skip(29).readString(false);
    const index = request.skip(4).readInt32();
    const offset = Number(request.skip(4).readInt64());
    const fault = this.onFetch(offset);
    if (fault === "drop") return undefined;
    const { start, batches, aborted } = this.partitions[index];
    const rest = batches.filter(({ next }) => next > offset).map(({ bytes }) => bytes);
    const cut = rest[this.batchesPerFetch]?.subarray(0, 40) ?? [];
    out.appendInt16(0).appendInt32(0).appendInt32(1).appendString(name, false).appendInt32(1).appendInt32(index);
    out.appendInt16(fault ?? (offset < start ? 1 : 0)).append(Buffer.alloc(24));
    list(
      out,
      aborted.filter(({ next }) => next > offset),
      ({ producer, from }) => out.appendInt64(BigInt(producer)).appendInt64(BigInt(from)),
    );
    return out.appendInt32(-1).appendBytes(Buffer.concat(rest.slice(0, this.batchesPerFetch).concat(cut)), false);
  }
}

export function kafkaDocument(brokers, node = {}, top = {}) {
  const spec = { brokers, nodes: { items: { topic: "orders", ...node } }, ...top };
  return { apiVersion: "penstock/v1", kind: "Connector", metadata: { name: "acme", connector_type: "kafka" }, spec };
}
