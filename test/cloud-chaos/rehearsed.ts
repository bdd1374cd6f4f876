// The rehearsed runs of `npm run test:chaos`. CHAOS_CLOUD_RUNS says how many to make, and CHAOS_SEED where to start.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, onTestFinished, test } from "vitest";
import { MARKER } from "../chaos/issuer.ts";
import { Oracle } from "../chaos/oracle.ts";
import { SCENARIOS } from "../chaos/scenarios.ts";
import { RoughSource } from "../chaos/source.ts";
import { CloudSandbox } from "../cloud/rehearsal/sandbox.ts";
import { rehearsal } from "../cloud/rehearsal/suite.ts";
import { startClock } from "../support/clock.cjs";
import { connection, range } from "../support/documents.ts";
import { seeded } from "../support/storm.ts";

/** Each seed ends with a calm run besides. */
const RUNS_PER_SEED = 3;
const SHARDS = 2;
const RUNS = Number(process.env.CHAOS_CLOUD_RUNS ?? 50);
const FIRST = Number(process.env.CHAOS_SEED ?? 1);
const NAMES = Object.keys(SCENARIOS);
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const LOOK_MS = 100;
/** In rough weather a minute passes whenever nothing is at work, and at least this often, so that leases and claims expire. */
const LONGEST_MINUTE_MS = 1500;
const HANG_MS = 240_000;
const WEATHER = {
  ...{ duplicate: 0.15, reorder: 0.2, partialBatch: 0.05, shortTimeout: 0.06 },
  ...{ throttle: 0.003, serverError: 0.006, lostAnswer: 0.01, halfAnswer: 0.001, lateEffect: 0.01 },
  ...{ outage: 0.001, outageAfter: 0.0015, killBefore: 0.001, killAfter: 0.0015, stall: 0.0015 },
};
/** Some runs have so much of it that tasks are given up. */
const GALE = { chance: 0.2, force: 3 };
const WEIGHTS = { glue: 4, secretsmanager: 2, s3: 2, sqs: 3, events: 8, states: 8 };

const tuning = { checkpointMs: 150, heartbeatMs: 1000, batch: 3, width: 2, roundWindows: 2 };
const statuses: Record<string, number> = {};
let cloud;
let clock;

function pass(ms: number): void {
  clock.ahead += ms;
  cloud().setClocks(clock.ahead);
}

/** One connection's life in a project of its own. */
class History {
  readonly t = new CloudSandbox(cloud());
  readonly seed: number;
  readonly source: RoughSource;
  readonly oracle: Oracle;

  constructor(seed: number) {
    // The next day has only begun, so that no day ends during a run.
    pass(25 * HOUR_MS - (Date.now() % (24 * HOUR_MS)));
    this.seed = seed;
    const random = seeded(seed);
    this.source = new RoughSource(SCENARIOS[NAMES[seed % NAMES.length]], random, random() < 0.5 ? "login" : "grace");
    this.oracle = new Oracle(this.source);
    onTestFinished(() => {
      this.#calm();
      this.t.close();
    });
  }

  #roughen(turn: number): void {
    const { faults, machines } = cloud();
    const random = seeded(this.seed * 10 + turn);
    const force = random() < GALE.chance ? GALE.force : 1;
    const rates = Object.fromEntries(Object.entries(WEATHER).map(([kind, rate]) => [kind, rate * force]));
    Object.assign(faults, { rates, weights: WEIGHTS, random });
    machines.retrySeconds = 0.2;
  }

  #calm(): void {
    cloud().faults.rates = {};
  }

  /** Fires a slot until Scheduler would be content, and gives the run's id once its end has been announced. */
  async #fire(isRough: boolean): Promise<string> {
    const { scheduler, services, functions } = cloud();
    const { project } = this.t;
    const schedule = await scheduler.find({ project, connection: "acme" });
    const slot = Date.now() - (Date.now() % MINUTE_MS);
    const isThisRun = ({ Detail }) => Detail.project === project && Date.parse(Detail.startedAt) >= slot;
    do await scheduler.fire(schedule, slot);
    while (functions.trigger.invocations.at(-1).error);
    const isAtWork = ({ busy }) => [...busy].some(({ isFrozen }) => !isFrozen);
    for (let [began, minute] = [performance.now(), performance.now()]; performance.now() - began < HANG_MS; ) {
      await sleep(LOOK_MS);
      const event = services.events.find(isThisRun);
      if (event) return event.Detail.runId;
      const isDue = performance.now() - minute > (Object.values(functions).some(isAtWork) ? LONGEST_MINUTE_MS : 2 * LOOK_MS);
      if (!isRough || !isDue || isAtWork(functions.sweeper)) continue;
      minute = performance.now();
      pass(MINUTE_MS);
      cloud().background(scheduler.job("sweep"));
    }
    this.#calm();
    const [run] = (await this.t.call("GET", "/v1/runs")).items;
    const details = await Promise.all(["progress", "log"].map((part) => this.t.call("GET", `/v1/runs/${run.id}/${part}`)));
    assert.fail(`The run hangs: ${JSON.stringify([run, details])}`);
  }

  /** Makes one run, and has it judged. Turn 0 is calm. */
  async run(turn: number) {
    const { t, source, oracle } = this;
    source.roughness = turn > 0 ? 1 : 0;
    oracle.begin();
    if (turn > 0) this.#roughen(turn);
    const id = await this.#fire(turn > 0);
    this.#calm();
    const get = (path: string) => t.call("GET", `/v1/${path}`);
    const [run, runs] = [await get(`runs/${id}`), (await get("runs")).items];
    await oracle.check({
      run,
      runs,
      said: JSON.stringify([
        await get(`runs/${id}/log?limit=1000`),
        await get(`runs/${id}/progress`),
        await get("connections/acme"),
      ]),
      query: async (sql) => (await t.call("POST", "/v1/query", { sql })).rows,
      letters: async () => (await get("dead-letters?limit=1000")).items,
    });
    // Hours may pass, so that tokens and snapshots expire, and upkeep removes files while the next run loads.
    pass(source.world.pick([3 * MINUTE_MS, 2 * HOUR_MS, 24 * HOUR_MS]));
    return run;
  }

  async live(runs: number): Promise<void> {
    const { t, source } = this;
    const { parameters } = source;
    const document = source.manifest(await t.api(source.handle));
    for (const each of [document, connection("acme", { connector: "acme", parameters, schedule: "* * * * *" })]) {
      await t.call("POST", "/v1/apply", { text: JSON.stringify(each) });
    }
    for (const turn of range(1, runs)) {
      const { status } = await this.run(turn);
      statuses[status] = (statuses[status] ?? 0) + 1;
      source.changeBetween();
    }
    // Calm weather must mend whatever the others left. A run that takes up old work leaves the latest changes to the next.
    let last = await this.run(0);
    if (last.resumes) last = await this.run(0);
    assert.equal(last.status, "Completed", `a calm run: ${JSON.stringify(last)}`);
    assert.deepEqual(t.filesHolding(MARKER), [], "a secret was sent or logged");
  }
}

/** What the runs went through. */
function report(): void {
  const { services, functions, faults } = cloud();
  const counted = (list, of) => Object.fromEntries([...Map.groupBy(list, of)].map(([name, group]) => [name, group.length]));
  const failed = Object.entries(functions).flatMap(([name, { invocations }]) =>
    invocations.flatMap(({ error }) => (/^(Runtime|Sandbox)\./.test(error?.name) ? `${name} ${error.name}` : [])),
  );
  const struck = services.calls.filter(({ mishap }) => mishap);
  console.log({
    statuses,
    faults: faults.counts,
    services: counted(struck, ({ service }) => service),
    ended: counted(failed, String),
  });
}

/** Much of a run is waiting, so test files run side by side, each with a deployment and a share of the seeds. */
export function chaos(shard: number): void {
  const seeds = range(FIRST, FIRST + Math.ceil(RUNS / RUNS_PER_SEED) - 1).filter((seed) => seed % SHARDS === shard);
  if (seeds.length === 0) return void test.skip("no seed falls to this share");
  cloud = rehearsal({ workers: 3, environment: { PENSTOCK_TUNING: JSON.stringify(tuning) } });
  beforeAll(() => {
    clock = startClock(0, { haste: 1 });
  });
  afterAll(() => {
    clock.stop();
    report();
  });
  for (const seed of seeds) {
    const runs = Math.min(RUNS_PER_SEED, RUNS - (seed - FIRST) * RUNS_PER_SEED);
    test(`seed ${seed}: ${NAMES[seed % NAMES.length]}`, () => new History(seed).live(runs));
  }
}
