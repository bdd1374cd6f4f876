import { expect } from "vitest";
import { sample } from "../../../shared/runs/sample.ts";
import { Cluster } from "../../../shared/sources/kafka/cluster.ts";
import { chooseNodes } from "../../../shared/sources/postgres/nodes.ts";
import { Session } from "../../../shared/sources/postgres/session.ts";
import { testContext } from "../../support/client.ts";
import { kafkaDocument, TestBroker } from "../../support/kafka-broker.ts";
import { Loader, pin } from "../../support/run.ts";
import { ITEMS, tapDocument } from "../../support/taps.ts";
import { failureAfter, keyed, MB, MINUTE, SECOND, silentPort, times } from "../trial.ts";

const postgres = (spec) => ({
  apiVersion: "penstock/v1",
  kind: "Connector",
  metadata: { name: "acme", connector_type: "postgres" },
  spec: { host: "db.example.com", database: "shop", user: "reader", ...spec },
});
const login = (port) => ({ host: "127.0.0.1", port, database: "shop", user: "reader", sslMode: "disable" });

/** A loader on which a tap that is past its discovery meets, at once, whatever time limit it is given. */
export function loaderOfSlowTaps(longestMs?) {
  const loader = new Loader();
  const { taps, policy } = loader.platform;
  policy.allowTaps = true;
  loader.platform.taps = {
    longestMs: longestMs ?? taps.longestMs,
    run: (job, ...rest) => taps.run(job.discover ? job : { ...job, limitMs: 100 }, ...rest),
  };
  return loader;
}

export const ENDLESS = "record({ id: 1 }); setInterval(() => {}, 1000)";

export default {
  "Tables that a connection discovers"(_, most) {
    const choose = (count) => {
      const discovered = times(count, (index) => ({ name: `t${index}`, table: { kind: "table", isReadable: true } }));
      return chooseNodes({ declared: [], discovered }, undefined, () => true, {});
    };
    expect(choose(most)).toHaveLength(most);
    expect(() => choose(most + 1)).toThrow(`over ${most} tables, which is the limit`);
  },

  "Ranges or tables that a worker reads at once": (t, _, most) =>
    t.validUpTo(most, (connections) => postgres({ connections }), `at most ${most}`),

  async "Connecting to PostgreSQL"(_, seconds) {
    const { port, sockets } = await silentPort();
    const dial = () => Session.dial(login(port), { allowHosts: [`127.0.0.1:${port}`] });
    expect(await failureAfter(seconds * SECOND, dial, () => sockets.length > 0)).toContain(`no answer within ${seconds} s`);
  },

  async "Waiting for a table's lock"(_, minutes) {
    const sent = [];
    const timedOut = { severity: "ERROR", code: "55P03", message: "canceling statement due to lock timeout" };
    const query = ({ text }) => (sent.push(text) === 1 ? Promise.resolve() : Promise.reject(timedOut));
    const session = new Session({ on() {}, query }, login(5432));
    await session.begin();
    expect(sent[0]).toContain(`lock_timeout = '${minutes}min'`);
    await expect(session.rows("TABLE orders")).rejects.toThrow(`for the limit of ${minutes} min`);
  },

  async "Connecting to a broker; waiting for its answer"(_, connect, answer) {
    const { port, sockets } = await silentPort();
    const loader = new Loader().allow(`kafka://127.0.0.1:${port}`);
    for (const [ssl, seconds] of [
      [true, connect],
      [false, answer],
    ]) {
      const setup = { platform: loader.platform, spec: { brokers: [`127.0.0.1:${port}`], ssl }, parameters: {} };
      const before = sockets.length;
      const observer = { waited: (_, message) => expect.fail(message) }; // In place of the next try.
      const ask = () => new Cluster(setup).partitions("orders", { ...testContext(), observer });
      expect(await failureAfter(seconds * SECOND, ask, () => sockets.length > before)).toContain(`within ${seconds} s`);
    }
  },

  async "Fetches in a row that bring nothing, before a partition's end"(t, most) {
    const broker = await TestBroker.start();
    t.allow(broker.address);
    broker.partitions[0].add([{ id: 1 }]).end++;
    await t.stops(kafkaDocument(broker.address), `In ${most} fetches`);
  },

  "A tap's files": (t, most) =>
    t.validUpTo(most, (count) => tapDocument("", { files: keyed(count - 1, () => "") }), `at most ${most} files`),

  async "Its run"(t, minutes, least, hours) {
    const words = `from PT${least}S to PT${hours}H`;
    await t.validUpTo(hours * 3600, (seconds) => tapDocument("", { timeout: `PT${seconds}S` }), words);
    await t.invalid(tapDocument("", { timeout: `PT${least - 0.001}S` }), words);
    await t.stops(tapDocument(ENDLESS, { timeout: `PT${least}S` }), `time limit of ${least} s`);
    const { errors } = await loaderOfSlowTaps().fails(tapDocument(ENDLESS));
    expect(errors[0].message).toContain(`time limit of ${(minutes * MINUTE) / SECOND} s`);
  },

  async "Its run in a sample"(_, seconds) {
    const { platform } = loaderOfSlowTaps();
    const sampled = await sample(platform, await pin(platform, tapDocument("setInterval(() => {}, 1000)")));
    expect(JSON.stringify(sampled)).toContain(`time limit of ${seconds} s`);
  },

  async "Its catalog"(t, megabytes, most) {
    const files = { "tap.cjs": `console.log(" ".repeat(${megabytes * MB}))` };
    await t.stops(tapDocument("", { files }), `over ${megabytes} MB`);
    const streams = times(most + 1, (index) => ({ ...ITEMS, stream: `s${index}` }));
    await t.stops(tapDocument("", { streams }), `over ${most} streams`);
  },
};
