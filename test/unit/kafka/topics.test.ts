import { compressionsAlgorithms } from "@platformatic/kafka";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { checkDocument } from "../../../shared/manifest/documents.ts";
import { runProgress } from "../../../shared/runs/progress.ts";
import { sample } from "../../../shared/runs/sample.ts";
import { setState } from "../../../shared/runs/state.ts";
import { connectionOptions } from "../../../shared/sources/kafka/settings.ts";
import { kafkaDocument, Partition, TestBroker } from "../../support/kafka-broker.ts";
import { Loader, pin } from "../../support/run.ts";

const keyed = { uniqueKeys: ["id"] };
const rows = (...ids) => ids.map((id) => ({ id }));

async function open(node = {}, options = {}, top = {}) {
  const broker = await TestBroker.start(options);
  const loader = new Loader().allow(`http://${broker.address}`);
  return { broker, loader, log: broker.partitions[0], topic: kafkaDocument(broker.address, node, top) };
}

test("a task for each partition reads to the offsets seen at the start, which move with the commit", async () => {
  const { broker, loader, log, topic } = await open();
  log.add(rows(1, 2));
  broker.partitions.push(new Partition().add(rows(3)), new Partition());
  broker.onFetch = () => void log.add(rows(9));
  const run = await loader.completes(topic);
  expect(await loader.query("select id::int, _partition::int, _offset::int from acme.items order by 1")).toEqual([
    [1, 0, 0],
    [2, 0, 1],
    [3, 1, 0],
  ]);
  expect(await loader.state()).toEqual({ offsets: { 0: 2, 1: 1, 2: 0 } });
  expect(
    (await runProgress(loader.platform, "default", run.id)).filter(({ kind, rows }) => kind === "read" && rows > 0),
  ).toHaveLength(2);
  broker.onFetch = () => undefined;
  broker.partitions.push(new Partition().add(rows(4)));
  await loader.completes(topic);
  expect(await loader.ids()).toEqual([1, 2, 3, 4, 9, 9]);
});

test("latest starts at the end, although its sample shows the last messages", async () => {
  const { loader, log, topic } = await open({ startFrom: "latest" });
  log.add(rows(1));
  expect((await sample(loader.platform, await pin(loader.platform, topic)))[0].rows).toMatchObject(rows(1));
  expect(await loader.completes(topic)).toMatchObject({ in: 0 });
  log.add(rows(2));
  await loader.completes(topic);
  expect(await loader.ids()).toEqual([2]);
});

test("a tombstone deletes by a plain, a quoted or an object key, and is filtered without keys", async () => {
  const { loader, log, topic, broker } = await open({ ...keyed, fields: { id: { type: "string", dataPath: "order.id" } } });
  log.add(["a", "b", "c", "007", "1.10", "d"].map((id) => ({ order: { id } })));
  await loader.completes(topic);
  log.add([
    ["a", null],
    ['"b"', null],
    [{ order: { id: "c" } }, null],
    ["007", null],
    ["1.10", null],
    { order: { id: "a" } },
    [null, null],
  ]);
  expect(await loader.completes(topic)).toMatchObject({ in: 7, deadLetters: 1 });
  expect(await loader.ids()).toEqual(["a", "d"]);
  expect(await loader.completes(kafkaDocument(broker.address, { destinationName: "plain" }))).toMatchObject({
    out: 7,
    filtered: 6,
  });
});

test("whatever is committed, aborted, compacted or deleted, and however it is fetched, the table is the topic's", async () => {
  const step = fc.record({
    id: fc.nat(4),
    producer: fc.nat(2),
    act: fc.constantFrom("put", "put", "delete", "commit", "abort", "gap", "run"),
  });
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 25, maxLength: 40 }),
    fc.integer({ min: 1, max: 4 }),
    async (steps, size) => {
      const { broker, loader, log, topic } = await open({ ...keyed, fields: { id: { type: "integer" } } });
      broker.batchesPerFetch = size;
      log.add(rows(99));
      let written = [{ id: 99, offset: 0, producer: 0, isDelete: false }];
      const began = new Map();
      for (const { id, producer, act } of [...steps, ...[1, 2].map((producer) => ({ id: 0, producer, act: "commit" }))]) {
        if (act === "run") await loader.completes(topic);
        else if (act === "gap") log.end += 3;
        if (act === "put" || act === "delete" || act === "gap") {
          if (producer && !began.has(producer)) began.set(producer, log.end);
          written.push({ id, offset: log.end, producer, isDelete: act === "delete" });
          log.add([[String(id), act === "delete" ? null : { id }]], { producer, span: act === "gap" ? 3 : 1 });
        } else if (act !== "run" && began.has(producer)) {
          if (act === "abort")
            written = written.filter((each) => each.producer !== producer || each.offset < began.get(producer));
          log.finish(producer, act === "abort" ? began.get(producer) : undefined);
          began.delete(producer);
        }
        log.stable = began.size > 0 ? Math.min(...began.values()) : undefined;
      }
      await loader.completes(topic, {}, { tuning: { checkpointMs: 0 } });
      const last = [...new Map(written.map((each) => [each.id, each])).values()].filter(({ isDelete }) => !isDelete);
      expect(await loader.query("select id::int, _offset::int from acme.items order by 1")).toEqual(
        last.sort((a, b) => a.id - b.id).map(({ id, offset }) => [id, offset]),
      );
      expect(await loader.state()).toEqual({ offsets: { 0: log.end } });
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 4, endOnFailure: true });
});

test("snappy is read in the framing of Java's producer too", async () => {
  const { loader, log, topic } = await open();
  const { snappy } = compressionsAlgorithms;
  const raw = snappy.compressSync;
  const block = (bytes) => [Buffer.from(Uint32Array.of(raw(bytes).length).buffer).reverse(), raw(bytes)];
  const header = Buffer.from("82534e41505059000000000100000001", "hex");
  vi.spyOn(snappy, "compressSync").mockImplementationOnce((bytes) =>
    Buffer.concat([header, ...block(bytes.subarray(0, 9)), ...block(bytes.subarray(9))]),
  );
  log.add(rows(1, 2), { compression: "snappy" }).add(rows(3), { compression: "snappy" });
  await loader.completes(topic);
  expect(await loader.ids()).toEqual([1, 2, 3]);
});

test("a bad message is a dead letter with its partition and offset", async () => {
  const { loader, log, topic } = await open({ fields: { id: { type: "integer" } } });
  log.add([
    '{"id": 9007199254740993}',
    "{broken",
    "[1]",
    Buffer.from([0x7b, 0xff]),
    Buffer.from([0, 0, 0, 0, 1]),
    { id: "x" },
    "",
  ]);
  expect(await loader.completes(topic)).toMatchObject({ in: 7, out: 1, deadLetters: 6 });
  const places = (await loader.letters()).map(({ message }) => /partition 0, offset (\d)/.exec(message)?.[1]);
  expect([places.sort().join(""), await loader.query("select id::varchar from acme.items")]).toEqual([
    "123456",
    [["9007199254740993"]],
  ]);
});

test.each([
  ["topicId", "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"],
  ["clusterId", "one", "another"],
])("a topic with another %s fails the node, although it has passed the stored offsets", async (key, before, after) => {
  const { broker, loader, log, topic } = await open();
  broker[key] = before;
  log.add(rows(1));
  await loader.completes(topic);
  await loader.completes(topic);
  Object.assign(broker, { [key]: after, partitions: [new Partition().add(rows(2, 3))] });
  expect((await loader.fails(topic)).errors[0].message).toContain(`its ${key} is ${after}, and the offsets are of ${before}`);
  await setState(loader.platform, await pin(loader.platform, topic), "items", { offsets: { 0: 0 } });
  await loader.completes(topic);
  expect([await loader.ids(), await loader.state()]).toEqual([[1, 2, 3], { offsets: { 0: 2 }, [key]: after }]);
});

test("offsets lost to retention fail the node, until the state that the error gives is set", async () => {
  const { loader, log, topic } = await open();
  log.add(rows(1));
  await loader.completes(topic);
  log.add(rows(2, 3)).add(rows(4)).start = 3;
  const [{ message }] = (await loader.fails(topic)).errors;
  expect(message).toMatch(/Retention removed.*offsets 1 to 2 of partition 0/);
  expect([await loader.ids(), await loader.state()]).toEqual([[1], { offsets: { 0: 1 } }]);
  await setState(loader.platform, await pin(loader.platform, topic), "items", JSON.parse(message.slice(message.indexOf("{"))));
  await loader.completes(topic);
  expect(await loader.ids()).toEqual([1, 4]);
  log.end = 2;
  log.start = 0;
  expect((await loader.fails(topic)).errors[0].message).toMatch(/made anew/);
});

test.each([
  ["drop", /connection to the broker 127.0.0.1:\d+ failed/],
  [1, /Offset 2 of partition 0 .* was removed/],
  [29, /Grant it Describe and Read/],
])("a fetch that keeps failing with %s leaves table and state as they were", async (fault, message) => {
  const { broker, loader, log, topic } = await open();
  log.add(rows(1));
  await loader.completes(topic);
  log.add(rows(2)).add(rows(3));
  broker.batchesPerFetch = 1;
  broker.onFetch = (offset) => (offset === 2 ? fault : undefined);
  expect((await loader.fails(topic)).errors[0].message).toMatch(message);
  expect([await loader.ids(), await loader.state()]).toEqual([[1], { offsets: { 0: 1 } }]);
  const passing = ["drop", 6];
  broker.onFetch = () => passing.pop();
  await loader.completes(topic);
  expect(await loader.ids()).toEqual([1, 2, 3]);
});

test("a missing topic is named", async () => {
  const { loader, topic } = await open({ topic: "odrers" });
  expect((await loader.fails(topic)).errors[0].message).toMatch(/has no topic odrers/);
});

test("neither a listed broker nor an advertised one is dialled past the guard", async () => {
  const { broker, loader, topic } = await open();
  const other = await TestBroker.start();
  broker.advertised = other.port;
  for (const document of [topic, kafkaDocument(other.address), kafkaDocument(`localhost:${other.port}`)]) {
    expect((await loader.fails(document)).errors[0].message).toMatch(
      new RegExp(`loopback.*PENSTOCK_ALLOW_HOSTS=.*:${other.port}`),
    );
  }
  expect(other.connections).toBe(0);
});

test("SASL signs in, and a refused login or mechanism says what to check", async () => {
  const parameters = { Password: { requiredType: "string" } };
  const sasl = { mechanism: "plain", username: "ana", password: "{{ parameters.Password }}" };
  const { broker, loader, log, topic } = await open({}, { login: "ana:open-sesame" }, { parameters, sasl, ssl: false });
  log.add(rows(1));
  await loader.completes(topic, { Password: "open-sesame" });
  expect((await loader.fails(topic, { Password: "wrong-one" })).errors[0].message).toMatch(/refused the login/);
  const scram = kafkaDocument(broker.address, {}, { parameters, ssl: false, sasl: { ...sasl, mechanism: "SCRAM-SHA-512" } });
  expect((await loader.fails(scram, { Password: "open-sesame" })).errors[0].message).toMatch(/sasl.mechanism/);
});

test("TLS is verified, and is off only for a broker that the operator has exempted", () => {
  const options = (spec, ...allowHosts) => connectionOptions(spec, {}, { host: "kafka.example.com", port: 9093 }, { allowHosts });
  const sasl = { mechanism: "scram-sha-256", username: "ana", password: "x" };
  const tls = { rejectUnauthorized: true, servername: "kafka.example.com" };
  expect(options({}).tls).toEqual(tls);
  expect(options({}, "kafka.example.com").tls).toBeUndefined();
  expect(options({ sasl }, "kafka.example.com")).toMatchObject({ tls, sasl: { mechanism: "SCRAM-SHA-256" } });
  expect(() => options({ ssl: false })).toThrow(/in the clear/);
});

test.each([
  [{ brokers: "SASL_SSL://kafka.example.com:9092" }, "spec.brokers"],
  [{ sasl: { username: "ana", password: "plain-text" } }, "spec.sasl.password"],
  [{ nodes: { items: { topic: "a b" } } }, "spec.nodes.items.topic"],
  [{ nodes: { items: { topic: "a", startFrom: "latest", isFullRefresh: true } } }, "spec.nodes.items.startFrom"],
])("%j is refused", async (top, path) => {
  const { diagnostics } = await checkDocument(kafkaDocument("kafka.example.com", {}, top));
  expect(diagnostics.filter(({ severity }) => severity === "error")).toMatchObject([{ path }]);
});
