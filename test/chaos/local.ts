// The local runs of `npm run test:chaos`. CHAOS_RUNS says how many to make, and CHAOS_SEED where to start.
import assert from "node:assert/strict";
import { afterAll, onTestFinished, test } from "vitest";
import { openLocalPlatform } from "../../shared/adapters/local/platform.ts";
import { listRuns } from "../../shared/runs/history.ts";
import { readLog } from "../../shared/runs/log.ts";
import { describeTable } from "../../shared/tables/describe.ts";
import { listLetters } from "../../shared/tables/letters.ts";
import { runQuery } from "../../shared/tables/query.ts";
import { startClock } from "../support/clock.cjs";
import { range } from "../support/documents.ts";
import { pin } from "../support/run.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Storm, seeded } from "../support/storm.ts";
import { MARKER } from "./issuer.ts";
import { Oracle } from "./oracle.ts";
import { CAN_MOUNT, runProcess, serveUntil } from "./processes.ts";
import { SCENARIOS } from "./scenarios.ts";
import { RoughSource } from "./source.ts";

const RUNS_PER_SEED = 10;
const SHARDS = 4;
const FIRST = Number(process.env.CHAOS_SEED ?? 1);
const SEEDS = range(FIRST, FIRST + Math.ceil(Number(process.env.CHAOS_RUNS ?? 950) / RUNS_PER_SEED) - 1);
const NAMES = Object.keys(SCENARIOS);
const HOUR_MS = 3_600_000;
/** Every third seed's runs are processes of the command line. The others' are storms of workers in this process. */
const inProcesses = (seed: number) => seed % 3 === 0;

const TABLE = { project: "default", connection: "acme", table: "items" };
const FULL_DISK = /ENOSPC|EFBIG|disk is full|No space left|File too large|disk I\/O error/;
/** The troubles that are made here. Any other error is the engine's own. */
const CAUSES = new RegExp(
  `answered 40[13]|gave up after|invalid_grant|process ended|was cancelled|tried \\d+ times.*(killed|throttled)|${FULL_DISK.source}`,
);

const runsOf = async (platform) => (await listRuns(platform, "default", { limit: 100 })).runs;

/** How often each thing happened, to show what the runs went through. */
const tally: Record<string, number> = {};
function count(what: string, times: number | boolean = 1) {
  if (times) tally[what] = (tally[what] ?? 0) + Number(times);
}

/** One connection's life on one home. */
class History {
  readonly sandbox = new Sandbox();
  readonly clock = startClock();
  readonly seed: number;
  readonly random: () => number;
  readonly source: RoughSource;
  readonly oracle: Oracle;
  /** The snapshots and files of the table. */
  seen = new Set<string>();
  api;

  constructor(seed: number) {
    this.seed = seed;
    this.random = seeded(seed);
    const signIn = (["login", "grace", "single use"] as const)[Math.floor(this.random() * 3)];
    this.source = new RoughSource(SCENARIOS[NAMES[seed % NAMES.length]], this.random, signIn);
    this.oracle = new Oracle(this.source);
    // Noon, so that no day ends unless the clock is moved.
    this.clock.ahead = 36 * HOUR_MS - (Date.now() % (24 * HOUR_MS));
    this.takesSingleUse = signIn === "single use";
    onTestFinished(() => {
      this.clock.stop();
      this.sandbox.close();
    });
  }

  /** The home is opened anew each time, since a small disk swaps its files. */
  async withHome(work) {
    const platform = openLocalPlatform(this.sandbox.home, { allowHosts: this.sandbox.allowed });
    try {
      return await work(platform);
    } finally {
      platform.close();
    }
  }

  async storm(platform) {
    const { random, source } = this;
    const tuning = { checkpointMs: random() < 0.6 ? 0 : 60_000, batch: 3, width: 2, roundWindows: 2, overdueMs: 20, attempts: 6 };
    // At the highest of these chances most loads use up their attempts.
    const odds = () => source.world.pick([0.001, 0.002, 0.004, 0.004, 0.015]);
    const spells = { fullDisk: random() < 0.2 ? 0.4 : 0, cancel: random() < 0.25 ? 0.2 : 0 };
    const trouble = { duplicate: 0.2, delay: 0.2, suspect: 0.1, kill: odds(), fault: odds(), ...spells };
    const storm = new Storm(platform, { seed: Math.floor(random() * 2 ** 31), ...(source.roughness && trouble) }, tuning);
    const pinned = await pin(platform, source.manifest(this.api), source.parameters);
    const run = await storm.run({ ...pinned, trigger: "schedule", verbose: true });
    count("workers killed", storm.kills);
    count("runs with an injected full disk", source.roughness > 0 && trouble.fullDisk > 0);
    return { run, said: "" };
  }

  async process() {
    const { random, source, clock } = this;
    const trouble = source.roughness ? source.world.pick(["kill", "kill", "full disk"] as const) : undefined;
    const start = () => runProcess(this.sandbox, this.api, source, { trouble, random, ahead: clock.ahead });
    // SQLite changes its files when the last connection goes, which must not happen while they are being copied.
    const result = await (trouble === "full disk" ? this.withHome(start) : start());
    assert.doesNotMatch(result.said, /This was not expected/);
    count("processes");
    count("processes killed with SIGKILL", result.wasKilled);
    count(`processes that met ${CAN_MOUNT ? "ENOSPC" : "a file size limit"}`, FULL_DISK.test(result.said));
    if (!result.wasKilled || random() < 0.7) return result;
    return this.withHome(async (platform) => {
      const isOver = async () => (await runsOf(platform)).every(({ endedAt }) => endedAt);
      if (await isOver()) return result;
      count("killed runs that a server took over");
      return { said: result.said + (await serveUntil(this.sandbox, clock.ahead, isOver)) };
    });
  }

  /** Counts what upkeep has done since the last look. */
  async countUpkeep(platform) {
    const snapshots = (await describeTable(platform, TABLE))?.snapshots ?? [];
    const files = (await platform.objects.list("default/tables/")).map(({ key }) => key);
    const [before, now] = [this.seen, new Set([...snapshots.map(({ id }) => id), ...files])];
    const gone = [...before].filter((each) => !now.has(each));
    count("compactions", snapshots.filter(({ id, operation }) => operation === "replace" && !before.has(id)).length);
    count("snapshots expired", gone.filter((each) => !each.includes("/")).length);
    count("files swept", gone.filter((each) => each.includes("/")).length);
    this.seen = now;
  }

  /** Makes one run, and has it judged. */
  async run() {
    const { oracle, sandbox, source } = this;
    oracle.begin();
    const earlier = new Set((await this.withHome(runsOf)).map(({ id }) => id));
    let { run, said } = await (inProcesses(this.seed) ? this.process() : this.withHome((platform) => this.storm(platform)));
    await this.withHome(async (platform) => {
      const runs = await runsOf(platform);
      run ??= runs.find(({ id }) => !earlier.has(id));
      await this.countUpkeep(platform);
      const logs = await Promise.all(runs.slice(0, 2).map(({ id }) => readLog(platform, "default", id, { limit: 10_000 })));
      await oracle.check({
        run,
        runs,
        said: said + JSON.stringify(logs),
        query: async (sql) => (await runQuery(platform, { project: "default", sql, mayRead: async () => true })).rows,
        letters: async () => (await listLetters(platform, { project: "default", connections: ["acme"], limit: 1000 })).letters,
      });
    });
    count(`runs: ${run?.status ?? "never recorded"}`);
    count("runs that went on from another", run?.resumes !== undefined);
    for (const { message } of run?.errors ?? []) assert.match(message, CAUSES, "a run failed for a cause that it was not given");
    assert.deepEqual(sandbox.filesHolding(MARKER), [], "a secret is in a file of the home");
    // A single-use token can be lost on its way here. The run must then say so, and a new one must be all that it takes.
    const isLockedOut = JSON.stringify(run?.errors ?? []).includes("invalid_grant");
    if (isLockedOut) assert.match(JSON.stringify(run.errors), /was cut off.*Get one/, "a lost token's cause is not named");
    if (isLockedOut && this.takesSingleUse) source.issuer.consent();
    count("refresh tokens lost", isLockedOut);
    return { run, said, isLockedOut };
  }

  async live() {
    const { source, clock } = this;
    this.api = await this.sandbox.api(source.handle);
    for (const _ of range(2, RUNS_PER_SEED)) {
      await this.run();
      source.changeBetween();
      // Hours pass, so that tokens and snapshots expire, and unused files are swept.
      clock.ahead += source.world.pick([0, 0, 0, 2, 25]) * HOUR_MS;
    }
    // Calm weather must mend whatever the others left. A run that takes up old work leaves the latest changes to the next.
    source.roughness = 0;
    let last = await this.run();
    if (last.isLockedOut && this.takesSingleUse) last = await this.run();
    if (last.run?.resumes) last = await this.run();
    assert.equal(last.run?.status, "Completed", `a calm run: ${JSON.stringify(last)}`);
  }
}

/** Test files run side by side, so each takes a share of the seeds. */
export function chaos(shard: number): void {
  const seeds = SEEDS.filter((seed) => seed % SHARDS === shard);
  if (seeds.length === 0) test.skip("no seed falls to this share");
  for (const seed of seeds) {
    const name = `seed ${seed}: ${NAMES[seed % NAMES.length]}, ${inProcesses(seed) ? "in processes" : "in a storm"}`;
    test(name, { timeout: 300_000 }, () => new History(seed).live());
  }
  afterAll(() => console.log(Object.fromEntries(Object.entries(tally).sort())));
}
