import { Pause } from "../../core/pause.ts";
import type { Platform } from "../../ports/platform.ts";
import { type Patience, watchersOf } from "../waiting.ts";
import { Adaptive } from "./adaptive.ts";
import { type Demand, Grant, MAX_TRANSIT_MS } from "./grant.ts";

export interface LimiterOptions {
  readonly platform: Pick<Platform, "store" | "presence">;
  readonly project: string;
  readonly connection: string;
  readonly rateLimit?: { readonly requests: number; readonly perSeconds: number };
  readonly concurrency?: number;
  /** While it says so, one request at a time is let through. */
  readonly isCrowded?: () => boolean;
}

/** Leave to make one request. */
export interface Permit {
  /** The request has left, and counts from now. */
  written(): void;
  /** Frees the slot, once. A request that was never written gets its place in the rate limit back. */
  release(outcome?: "accepted" | "refused"): void;
  /** For a refusal that shows only once the body has been read. */
  refuse(): void;
}

interface Waiter {
  readonly patience: Patience;
  admit(permit: Permit): void;
  fail(error: unknown): void;
}

export const DEFAULT_CONCURRENCY = 32;
const FIRST_ROUND = 8;
const MARGIN_MS = 5;
/** For a server whose clock runs a little slower than ours. */
const MARGIN_RATIO = 1.001;
/** How much of the fastest answer's lead is forgotten with each slower one. */
const FORGET_MS = 0.25;
const SYNC_MS = 250;
const MAX_SYNC_MS = 1_000;
const WORTH_TELLING_MS = 50;

/** A connection's rate limit and concurrency, shared by all its workers and runs. Requests are let through in order. */
export class Limiter {
  readonly #grant: Grant;
  readonly #adaptive: Adaptive;
  readonly #isCrowded: () => boolean;
  /** 0 when there is no rate limit. */
  readonly #windowMs: number;
  readonly #watched = new WeakSet<AbortSignal>();
  #queue: Waiter[] = [];
  #inFlight = 0;
  #unwritten = 0;
  /** Since the last sync. */
  #admitted = 0;
  #peak = 0;
  #fastestMs: number | undefined;
  #isHolding = false;
  #syncing: Promise<void> | undefined;
  #syncTimer: NodeJS.Timeout | undefined;
  #wakeTimer: NodeJS.Timeout | undefined;
  #wakeAt = 0;

  constructor({ platform, project, connection, rateLimit, concurrency, isCrowded = () => false }: LimiterOptions) {
    this.#windowMs = rateLimit ? Math.ceil(rateLimit.perSeconds * 1000 * MARGIN_RATIO) + MARGIN_MS : 0;
    const rate = rateLimit && { requests: rateLimit.requests, windowMs: this.#windowMs };
    const cap = concurrency ?? DEFAULT_CONCURRENCY;
    this.#grant = new Grant(platform, { pk: `${project}#limiter#${connection}`, sk: "grants" }, { concurrency: cap, rate });
    this.#adaptive = new Adaptive(concurrency ?? FIRST_ROUND, cap);
    this.#isCrowded = isCrowded;
  }

  /** Rejects with `Pause` when told to pause, or when the wait would be long. An urgent request goes to the front. */
  acquire(patience: Patience, isUrgent = false): Promise<Permit> {
    const { pause } = patience.pace;
    if (pause.aborted) return Promise.reject(new Pause(this.#closedUntil()));
    if (!this.#watched.has(pause)) {
      this.#watched.add(pause);
      watchersOf(pause).add(() => this.#turnAway(({ patience }) => patience.pace.pause === pause));
    }
    return new Promise((admit, fail) => {
      if (isUrgent) this.#queue.unshift({ patience, admit, fail });
      else this.#queue.push({ patience, admit, fail });
      this.#peak = Math.max(this.#peak, this.#inFlight + this.#queue.length);
      this.#pump();
    });
  }

  /** Pauses the whole connection, as a `Retry-After` asks. */
  block(until: number): void {
    if (until <= this.#grant.blockedUntil) return;
    this.#grant.blockedUntil = until;
    this.#sync();
  }

  /** Hands back all that it holds. It can be used again. */
  async close(): Promise<void> {
    this.#turnAway(() => true);
    this.#stopWaking();
    while (this.#syncing) await this.#syncing;
    this.#peak = 0;
    if (this.#isHolding) await this.#sync();
  }

  #closedUntil(): number {
    return Math.max(this.#grant.blockedUntil, this.#grant.dryUntil);
  }

  #pump(): void {
    while (this.#queue.length > 0 && this.#mayAdmit()) this.#queue.shift()?.admit(this.#permit());
  }

  /** When the next request cannot go, this sees to it that the queue is looked at again. */
  #mayAdmit(): boolean {
    const grant = this.#grant;
    const now = Date.now();
    const isOutOfSeats = this.#windowMs > 0 && grant.seats.earliest > now;
    const isOutOfSlots = this.#inFlight >= grant.slots && grant.slots < this.#adaptive.limit;
    if (now >= grant.validUntil || (isOutOfSeats && grant.hasMore) || (isOutOfSlots && grant.hasMoreSlots)) this.#sync();
    else if (this.#closedUntil() > now) this.#sitOut(this.#closedUntil(), now);
    else if (isOutOfSeats) this.#wake(grant.seats.earliest, now, "the rate limit");
    else return this.#inFlight < Math.min(grant.slots, this.#adaptive.limit) && (this.#inFlight === 0 || !this.#isCrowded());
    return false;
  }

  #sitOut(until: number, now: number): void {
    if (this.#wakeAt === until && (this.#queue.at(-1) as Waiter).patience.pace.longestWaitMs >= until - now) return;
    this.#turnAway(({ patience }) => patience.pace.longestWaitMs < until - now);
    this.#wake(until, now, until === this.#grant.blockedUntil ? "Retry-After" : "the rate limit");
  }

  #wake(at: number, now: number, reason: string): void {
    const [first] = this.#queue;
    if (!first || at === Number.POSITIVE_INFINITY || (this.#wakeAt > now && this.#wakeAt <= at)) return;
    if (this.#wakeAt <= now && at - now >= WORTH_TELLING_MS) first.patience.observer.waited(at - now, reason);
    this.#stopWaking();
    this.#wakeAt = at;
    const wake = (): void => {
      this.#wakeAt = 0;
      this.#pump();
    };
    // The syncs keep the process alive for as long as anyone waits.
    this.#wakeTimer = setTimeout(wake, Math.min(at - now, 2 ** 30)).unref();
  }

  #stopWaking(): void {
    clearTimeout(this.#wakeTimer);
    this.#wakeAt = 0;
  }

  #turnAway(isTurned: (waiter: Waiter) => boolean, error: unknown = new Pause(this.#closedUntil())): void {
    for (const waiter of this.#queue) if (isTurned(waiter)) waiter.fail(error);
    this.#queue = this.#queue.filter((waiter) => !isTurned(waiter));
  }

  #permit(): Permit {
    const isRated = this.#windowMs > 0;
    const round = this.#adaptive.sent(++this.#inFlight);
    const admittedAt = Date.now();
    let writtenAt: number | undefined;
    let isReleased = false;
    this.#admitted++;
    if (isRated) {
      this.#grant.seats.takeEarliest(1);
      this.#unwritten++;
    }
    return {
      written: () => {
        if (!isRated || isReleased || writtenAt !== undefined) return;
        writtenAt = Date.now();
        this.#unwritten--;
        this.#grant.seats.add(writtenAt + MAX_TRANSIT_MS + this.#windowMs);
        this.#pump();
      },
      refuse: () => this.#adaptive.refused(round),
      release: (outcome) => {
        if (isReleased) return;
        isReleased = true;
        this.#inFlight--;
        if (outcome) this.#adaptive[outcome](round);
        if (isRated) this.#vacate(admittedAt, writtenAt, outcome);
        this.#pump();
      },
    };
  }

  /**
   * The server counts a request when it arrives. One that was answered as fast as any of late cannot have been held up on its way,
   * so its seat cools from when it was written; a slower one may have been, by the difference.
   */
  #vacate(admittedAt: number, writtenAt: number | undefined, outcome: string | undefined): void {
    const { seats } = this.#grant;
    if (writtenAt === undefined) {
      this.#unwritten--;
      seats.add(outcome ? Date.now() + this.#windowMs : 0);
    } else if (outcome === "accepted") {
      const now = Date.now();
      const lateMs = Math.max(0, Math.ceil(now - writtenAt - (this.#fastestMs ?? (now - writtenAt) / 2)));
      // A busy process hears late that a request was written, which would make the answer look faster than it was.
      this.#fastestMs = Math.min((this.#fastestMs ?? Number.POSITIVE_INFINITY) + FORGET_MS, now - admittedAt);
      const freeAt = writtenAt + this.#windowMs;
      if (lateMs < MAX_TRANSIT_MS) seats.advance(freeAt + MAX_TRANSIT_MS, freeAt + lateMs);
    }
  }

  #demand(): Demand | undefined {
    const slots = Math.max(this.#peak, this.#inFlight + this.#queue.length);
    this.#isHolding = slots > 0;
    if (slots === 0) return undefined;
    const seats = this.#queue.length + 2 * this.#admitted;
    return { inFlight: this.#inFlight, unwritten: this.#unwritten, slots: Math.min(slots, 2 * this.#adaptive.limit), seats };
  }

  #sync(): Promise<void> {
    clearTimeout(this.#syncTimer);
    this.#syncing ??= this.#grant
      .sync(() => this.#demand())
      .catch((error: unknown) => {
        this.#isHolding = this.#inFlight > 0;
        this.#turnAway(() => true, error);
      })
      .then(() => {
        this.#syncing = undefined;
        this.#admitted = 0;
        this.#peak = 0;
        const delay = Math.min(MAX_SYNC_MS, SYNC_MS * Math.max(1, this.#grant.holders / 4)) * (0.8 + Math.random() * 0.4);
        if (this.#isHolding) this.#syncTimer = setTimeout(() => this.#sync(), delay);
        this.#pump();
      });
    return this.#syncing;
  }
}
