// Workers, a store and a server, all on a simulated clock.
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Pause } from "../../../shared/core/pause.ts";
import { Adaptive } from "../../../shared/net/limiter/adaptive.ts";
import { Limiter } from "../../../shared/net/limiter/limiter.ts";
import { fairShares } from "../../../shared/net/limiter/shares.ts";
import { testContext } from "../../support/client.ts";
import { range } from "../../support/documents.ts";
import { seeded } from "../../support/storm.ts";

vi.mock("node:timers/promises", () => ({ setTimeout: (ms) => new Promise((done) => setTimeout(done, ms)) }));
beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(Math, "random").mockImplementation(seeded(1));
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const never = new Promise(() => {});

class World {
  arrivals = [];
  open = 0;
  mostOpen = 0;
  writes = 0;
  dead = new Set();
  item = undefined;

  constructor(limits, { storeMs = 4, seesDeaths = true } = {}) {
    Object.assign(this, { limits, storeMs, seesDeaths, start: Date.now() });
  }

  worker(id) {
    const slowly = async (act) => {
      await sleep(Math.random() * this.storeMs);
      if (this.dead.has(id)) return never;
      const result = act();
      await sleep(Math.random() * this.storeMs);
      return result;
    };
    const store = {
      get: () => slowly(() => structuredClone(this.item)),
      put: (_, value, { ifVersion }) =>
        slowly(() => {
          if (ifVersion !== (this.item?.version ?? null)) return undefined;
          this.item = { value: structuredClone(value), version: String(++this.writes) };
          return this.item.version;
        }),
    };
    const presence = { id, isGone: async (other) => this.seesDeaths && this.dead.has(other) };
    const limiter = new Limiter({ platform: { store, presence }, project: "p", connection: "c", ...this.limits });
    const request = async (answerMs, context = testContext(Number.POSITIVE_INFINITY)) => {
      const permit = await limiter.acquire(context);
      await sleep(Math.random() * 3);
      if (this.dead.has(id)) return never;
      permit.written();
      await sleep(Math.random() * 4);
      this.arrivals.push(Date.now() - this.start);
      this.mostOpen = Math.max(this.mostOpen, ++this.open);
      await sleep(answerMs);
      this.open--;
      permit.release("accepted");
    };
    const work = async (count, answerMs, lanes = 32) => {
      const context = testContext(Number.POSITIVE_INFINITY);
      let left = count;
      await Promise.all(
        range(1, lanes).map(async () => {
          while (left-- > 0) await request(answerMs, context);
        }),
      );
      await limiter.close();
    };
    return { limiter, request, work };
  }

  /** Runs the clock until the work is over, and gives the time on it. */
  async until(work) {
    let isOver = false;
    const watched = work.finally(() => {
      isOver = true;
    });
    watched.catch(() => {});
    const deadline = Date.now() + 600_000;
    while (!isOver && Date.now() < deadline) await vi.advanceTimersByTimeAsync(10);
    expect(isOver, "the work is stuck").toBe(true);
    await watched;
    return Date.now() - this.start;
  }

  /** The shortest span that holds one request more than the limit. */
  get tightest() {
    const { requests } = this.limits.rateLimit;
    return Math.min(...this.arrivals.slice(requests).map((at, index) => at - this.arrivals[index]));
  }
}

test("the limits hold and all work ends, however workers come, go and die", async () => {
  const worker = fc.record({
    startMs: fc.nat(3_000),
    count: fc.integer({ min: 1, max: 25 }),
    lanes: fc.integer({ min: 1, max: 16 }),
    answerMs: fc.nat(300),
    diesAfterMs: fc.option(fc.nat(1_500), { freq: 2 }),
  });
  const scenario = fc.record({
    requests: fc.integer({ min: 2, max: 30 }),
    perSeconds: fc.constantFrom(0.5, 1, 3),
    concurrency: fc.integer({ min: 1, max: 12 }),
    storeMs: fc.nat(30),
    workers: fc.array(worker, { minLength: 1, maxLength: 5 }),
  });
  const holds = async ({ requests, perSeconds, concurrency, storeMs, workers }) => {
    const world = new World({ rateLimit: { requests, perSeconds }, concurrency }, { storeMs, seesDeaths: false });
    const lives = workers.map(async ({ startMs, count, lanes, answerMs, diesAfterMs }, index) => {
      await sleep(startMs);
      const work = world.worker(`w${index}`).work(count, answerMs, lanes);
      await (diesAfterMs === null ? work : sleep(diesAfterMs).then(() => world.dead.add(`w${index}`)));
    });
    await world.until(Promise.all(lives));
    vi.clearAllTimers();
    expect(world.tightest).toBeGreaterThanOrEqual(perSeconds * 1000);
    expect(world.mostOpen).toBeLessThanOrEqual(concurrency);
  };
  await fc.assert(fc.asyncProperty(scenario, holds), { seed: 1, numRuns: 40, endOnFailure: true });
});

test("a lone worker uses all of the rate, with few writes", async () => {
  const world = new World({ rateLimit: { requests: 100, perSeconds: 1 } });
  expect(await world.until(world.worker("a").work(1_001, 50))).toBeLessThan(10_300);
  expect(world.tightest).toBeGreaterThanOrEqual(1_000);
  expect(world.writes).toBeLessThan(10);
  expect(world.item.value.holders).toEqual([]);
});

test("one unusually fast answer does not slow all later windows", async () => {
  const world = new World({ rateLimit: { requests: 100, perSeconds: 1 } });
  const { request, work } = world.worker("a");
  expect(await world.until(request(1).then(() => work(1_000, 50)))).toBeLessThan(10_300);
});

test("four workers together use nearly all of the rate", async () => {
  const world = new World({ rateLimit: { requests: 100, perSeconds: 1 } });
  expect(await world.until(Promise.all(range(1, 4).map((n) => world.worker(`w${n}`).work(250, 50))))).toBeLessThan(12_000);
  expect(world.tightest).toBeGreaterThanOrEqual(1_000);
});

test("eight workers under a concurrency of 256 each go nearly as fast as one", async () => {
  const world = new World({ concurrency: 256 });
  const took = await world.until(Promise.all(range(1, 8).map((n) => world.worker(`w${n}`).work(32 * 8, 1_500))));
  expect(world.mostOpen).toBe(256);
  expect(took).toBeLessThan(8 * 1_500 * 1.1);
});

test("a worker that joins others finds slots at once, and a lone one can have them all", async () => {
  const world = new World({ concurrency: 256 });
  await world.until(Promise.all(range(0, 7).map((n) => sleep(n * 20).then(() => world.worker(`w${n}`).work(32, 1_000)))));
  expect(Math.max(...world.arrivals)).toBeLessThan(7 * 20 + 50);

  const alone = new World({ concurrency: 256 });
  const { request } = alone.worker("a");
  await alone.until(Promise.all(range(0, 255).map((n) => sleep(n / 4).then(() => request(1_000)))));
  expect(Math.max(...alone.arrivals)).toBeLessThan(256 / 4 + 50);
});

test("one slot goes round among busy workers", async () => {
  const world = new World({ concurrency: 1 });
  for (const id of ["a", "b"]) world.worker(id).work(100_000, 100, 2);
  expect(await world.until(sleep(500).then(() => world.worker("c").work(3, 100)))).toBeLessThan(15_000);
  expect(world.mostOpen).toBe(1);
});

test("while answers pile up unread, requests go one at a time", async () => {
  const world = new World({ isCrowded: () => true });
  await world.until(world.worker("a").work(20, 50));
  expect([world.arrivals.length, world.mostOpen]).toEqual([20, 1]);
});

test("an idle worker hands back its share without being closed", async () => {
  const world = new World({});
  await world.until(
    world
      .worker("a")
      .request(10)
      .then(() => sleep(1_000)),
  );
  expect([world.item.value.holders, vi.getTimerCount()]).toEqual([[], 0]);
});

test("a killed worker's requests still count, and the rest of the hour's limit is free at once", async () => {
  const world = new World({ rateLimit: { requests: 100, perSeconds: 3_600 } });
  const killed = world.worker("a");
  await world.until(Promise.all(range(1, 6).map(() => killed.request(10))));
  world.dead.add("a");
  const next = world.worker("b");
  const outcomes = Promise.allSettled(range(1, 100).map(() => next.request(10, testContext())));
  expect(await world.until(outcomes)).toBeLessThan(2_000);
  expect(world.arrivals.length).toBeGreaterThan(85);
  expect(world.arrivals.length).toBeLessThanOrEqual(100);
  const { reason } = (await outcomes).at(-1);
  expect(reason).toBeInstanceOf(Pause);
  expect(reason.notBefore - world.start).toBeGreaterThan(3_600_000);
});

test("the item stays small under 100,000 requests an hour", async () => {
  const world = new World({ rateLimit: { requests: 100_000, perSeconds: 3_600 } });
  expect(await world.until(world.worker("a").work(6_400, 100))).toBeLessThan(200 * 105 * 1.05);
  expect(JSON.stringify(world.item.value).length).toBeLessThan(2_500);
  expect(world.item.value.cooling.reduce((sum, [, count]) => sum + count, 0)).toBe(6_400);
  expect(world.writes).toBeLessThan(21 * 6);
});

test("a Retry-After holds back other workers, and a long one becomes a Pause", async () => {
  const world = new World({});
  const [a, b] = [world.worker("a"), world.worker("b")];
  a.limiter.block(world.start + 5_000);
  await world.until(sleep(50));
  await expect(world.until(b.request(10, testContext(1_000)))).rejects.toMatchObject({ notBefore: world.start + 5_000 });
  const patient = testContext();
  await world.until(b.request(10, patient));
  expect(world.arrivals[0]).toBeGreaterThanOrEqual(5_000);
  expect(patient.waits.map(({ reason }) => reason)).toEqual(["Retry-After"]);
});

test("a pause ends its own task's waits and no other's", async () => {
  const world = new World({ concurrency: 1 });
  const { request } = world.worker("a");
  const [paused, other] = [testContext(), testContext()];
  const outcomes = Promise.allSettled([request(500, paused), request(10, paused), request(10, other)]);
  setTimeout(paused.pause, 100);
  await world.until(outcomes);
  expect((await outcomes).map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
});

test("concurrency grows to its cap in a round, halves once a round, and regrows by one a round", () => {
  const adaptive = new Adaptive(8, 32);
  const round = (outcome) => {
    for (const sent of range(1, adaptive.limit).map((inFlight) => adaptive.sent(inFlight))) adaptive[outcome](sent);
    return adaptive.limit;
  };
  expect(["accepted", "accepted", "refused", "refused", "accepted", "accepted"].map(round)).toEqual([32, 32, 16, 8, 9, 10]);
});

test("shares add up, and nobody is left short while another has more", () => {
  fc.assert(
    fc.property(fc.nat(300), fc.array(fc.nat(100), { minLength: 1, maxLength: 9 }), fc.nat(20), (total, wants, turn) => {
      const shares = fairShares(total, wants, turn);
      expect(shares.reduce((a, b) => a + b)).toBe(total);
      for (const [index, share] of shares.entries()) {
        if (share < wants[index]) expect(Math.max(...shares)).toBeLessThanOrEqual(share + 1);
      }
    }),
    { seed: 1 },
  );
});
