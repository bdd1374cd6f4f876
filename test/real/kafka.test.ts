// The built command line against librdkafka's mock cluster, old and new, and behind TLS.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { kafkaDocument, TestBroker } from "../support/kafka-broker.ts";
import { program } from "../support/programs.ts";
import { Sandbox } from "../support/sandbox.ts";
import { startKafkaMock } from "../support/servers/kafka-mock.ts";

function open(...brokers: string[]) {
  const t = new Sandbox();
  onTestFinished(() => t.close());
  t.allowed.push(...brokers);
  return t;
}

const count = (length, make) => Array.from({ length }, (_, n) => make(n));

test("a table follows its topic through updates and tombstones, in every compression", async () => {
  const { brokers, produce } = await startKafkaMock();
  const t = open(...brokers);
  const source = new Map();
  for (const [round, codec] of ["none", "gzip", "snappy", "lz4", "zstd"].entries()) {
    const messages = count(4000, (n) => {
      const id = (n * 7 + round * 1000) % 3001;
      return [id, n % 11 === round ? null : { id, note: `Zoë ${round}-${n} `.repeat(20) }];
    });
    await produce(messages, { "compression.type": codec, "enable.idempotence": true });
    for (const [id, value] of messages) source.set(id, value);
    expect(await t.completes(kafkaDocument(brokers[0], { uniqueKeys: ["id"] }))).toMatchObject({ in: 4000, deadLetters: 0 });
    const kept = [...source.values()].filter(Boolean).sort((a, b) => a.id - b.id);
    await t.hasRows(
      ["id", "note"],
      kept.map(({ id, note }) => [id, note]),
    );
  }
});

test("a topic of the same name elsewhere is told apart by its id", async () => {
  const [first, second] = [await startKafkaMock(), await startKafkaMock()];
  const t = open(...first.brokers, ...second.brokers);
  await first.produce([[1, { id: 1 }]]);
  await second.produce(count(100, (id) => [id, { id }]));
  await t.completes(kafkaDocument(first.brokers));
  expect((await t.fails(kafkaDocument(second.brokers))).errors[0].message).toMatch(/its topicId is [\da-f-]{36}/);
});

test("runs that are killed at random load each message once", async () => {
  const { brokers, produce } = await startKafkaMock();
  const t = open(...brokers);
  const topic = kafkaDocument(brokers);
  for (let round = 0; round < 8; round++) {
    await produce(count(2000, (n) => [n, { id: round * 2000 + n }]));
    const running = t.start(topic);
    setTimeout(running.kill, 300 + round * 150);
    await running;
  }
  await t.completes(topic);
  await t.completes(topic);
  await t.hasIds(count(16_000, (n) => n));
});

test("what retention removes before it is read fails the node", async () => {
  const { brokers, produce } = await startKafkaMock();
  const t = open(...brokers);
  await produce([[1, { id: 1 }]]);
  await t.completes(kafkaDocument(brokers));
  // The mock keeps 5 MB of a partition.
  await produce(count(80, (id) => [1, { id, pad: "x".repeat(100_000) }]));
  expect((await t.fails(kafkaDocument(brokers))).errors[0].message).toMatch(/Retention removed/);
  await t.hasIds([1]);
});

test("the catalog shows a connector's parameters, topics and columns", async () => {
  const { brokers, produce } = await startKafkaMock();
  const t = open(...brokers);
  await produce([[1, { id: 1, paid: true }]]);
  await produce([[1, {}]], {}, "refunds");
  const parameters = { Brokers: { requiredType: "string", isRequired: true } };
  await t.apply(kafkaDocument("{{ parameters.Brokers }}", { uniqueKeys: ["id"] }, { parameters }));
  const { url, token } = await t.serve();
  const rpc = async (name, input) => {
    const body = JSON.stringify({ connector: "acme", kind: "CONNECTOR_KIND_SOURCE", ...input });
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    return (await fetch(`${url}/v1/rpc/${name}`, { method: "POST", headers, body })).json();
  };
  const config = { Brokers: brokers.join() };
  const { connectors } = await rpc("ListConnectors", { connector: undefined, page_size: 100 });
  expect(connectors.find(({ name }) => name === "acme").config_schema.fields).toMatchObject([
    { name: "Brokers", required: true },
  ]);
  expect((await rpc("DiscoverResources", { config })).resources).toMatchObject([
    { name: "items", primary_key: ["id"], is_selectable: true, metadata: { topic: "orders", partitions: "4" } },
    { name: "refunds", is_selectable: false },
  ]);
  const [{ columns }] = (await rpc("GetResourceColumns", { config, resources: ["items"] })).resources;
  expect(columns.map(({ name }) => name).sort()).toEqual(["_offset", "_partition", "id", "paid"]);
});

test("the table has what kcat consumes from its own, older cluster", async () => {
  const kcat = program("kcat");
  // kcat needs -b, and ignores it in favour of the mock.
  const cluster = spawn(kcat, ["-b", "127.0.0.1:1", "-X", "test.mock.num.brokers=1", "-P", "-t", "keep"]);
  onTestFinished(() => void cluster.kill("SIGKILL"));
  let broker;
  for await (const line of createInterface({ input: cluster.stderr })) {
    broker = /replaced with (\S+)/.exec(line)?.[1];
    if (broker) break;
  }
  const input = count(1000, (id) => `${id}|{"id":${id}}\n`).join("");
  spawnSync(kcat, ["-b", broker, "-P", "-t", "orders", "-K", "|"], { input });
  const t = open(broker);
  await t.completes(kafkaDocument(broker));
  const consumed = execFileSync(kcat, ["-b", broker, "-C", "-t", "orders", "-e", "-q", "-f", "[%k,%p,%o]\n"], {
    encoding: "utf8",
  });
  const expected = consumed
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(expected).toHaveLength(1000);
  await t.hasRows(
    ["id", "_partition", "_offset"],
    expected.sort(([a], [b]) => a - b),
  );
});

test("TLS checks the broker's certificate and name, and shows the client's, before SASL signs in", async () => {
  const t = open();
  const certificate = (address) => {
    const [key, cert] = ["key", "cert"].map((name) => join(t.dir, `${name}.pem`));
    const subject = ["-subj", `/CN=test-${address}`, "-addext", `subjectAltName=IP:${address}`];
    execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
      stdio: "ignore",
    });
    return { key: readFileSync(key, "utf8"), cert: readFileSync(cert, "utf8") };
  };
  const [own, other] = [certificate("127.0.0.1"), certificate("192.0.2.1")];
  const broker = await TestBroker.start({ tls: { ...own, ca: other.cert, requestCert: true }, login: "ana:open-sesame" });
  const misnamed = await TestBroker.start({ tls: other });
  t.allowed.push(broker.address, misnamed.address);
  broker.partitions[0].add([{ id: 1 }]);
  const parameters = { Password: { requiredType: "string" }, Key: { requiredType: "string", attributes: ["SECRET"] } };
  const sasl = { username: "ana", password: "{{ parameters.Password }}" };
  const run = (status, { address }, ssl) =>
    t.ends(status, kafkaDocument(address, {}, { parameters, sasl, ssl }), { Password: "open-sesame", Key: other.key });
  expect((await run("Failed", broker, true)).text).toMatch(/SELF_SIGNED.*ssl.ca/);
  expect((await run("Failed", misnamed, { ca: other.cert })).text).toMatch(/ALTNAME_INVALID/);
  await run("Failed", broker, { ca: own.cert });
  await run("Completed", broker, { ca: own.cert, cert: other.cert, key: "{{ parameters.Key }}" });
  await t.hasIds([1]);
  expect(t.filesHolding("open-sesame")).toEqual([]);
});
