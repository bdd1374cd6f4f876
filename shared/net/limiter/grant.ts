import { randomUUID } from "node:crypto";
import { canonicalJson } from "../../core/json.ts";
import { updateItem } from "../../core/stored.ts";
import type { Platform } from "../../ports/platform.ts";
import type { Key } from "../../ports/store.ts";
import { countOf, type Run, Seats } from "./seats.ts";
import { fairShares } from "./shares.ts";

export interface Limits {
  readonly concurrency: number;
  /** `windowMs` includes every margin. */
  readonly rate?: { readonly requests: number; readonly windowMs: number };
}

/** What a worker is doing, at the moment that it is asked. */
export interface Demand {
  readonly inFlight: number;
  /** Seats taken by requests that have not been written yet. */
  readonly unwritten: number;
  readonly slots: number;
  /** Seats beyond those that are cooling. */
  readonly seats: number;
}

interface Holder {
  readonly id: string;
  readonly process: string;
  readonly until: number;
  readonly slots: number;
  readonly seats: number;
  readonly wants: readonly [slots: number, seats: number];
  /** How long after `until` a seat of its may still be cooling. */
  readonly coolMs: number;
}

interface LimiterItem {
  readonly holders: readonly Holder[];
  /** Seats that nobody holds. Those in neither list are free. */
  readonly cooling: readonly Run[];
  readonly blockedUntil: number;
}

const LEASE_MS = 8_000;
/** A holder stops this long before its lease ends, for the sake of clocks that differ. */
const LEASE_SLACK_MS = 1_000;
/** A seat that cools for longer than this waits in the item, where a crash cannot make it look freshly spent. */
const HORIZON_MS = 2_000;
const MAX_RUNS = 100;
const TURN_MS = 2_000;
/** A holder keeps slots that it has no use for only up to this many, so that a newcomer need not wait for them to be handed back. */
const SLOTS_IN_HAND = 32;
const KEEP_MS = 86_400_000;
/** The longest that a request is thought to take to reach the server. */
export const MAX_TRANSIT_MS = 60;

const sum = (counts: readonly number[]): number => counts.reduce((a, b) => a + b, 0);
/** Wants are rounded up, so that a small change in them is not worth a write. */
const rounded = (want: number): number => (want < 4 ? want : 2 ** Math.ceil(Math.log2(want)));

/** One worker's expiring share of a connection's slots and seats. It gives up at once, and takes only after the write. */
export class Grant {
  slots = 0;
  seats = new Seats();
  validUntil = 0;
  blockedUntil = 0;
  /** No seat at all, anyone's, is free before this. */
  dryUntil = 0;
  holders = 1;
  /** Whether asking again at once could bring more seats. */
  hasMore = true;
  /** Whether wanting more slots could bring them at once. */
  hasMoreSlots = false;

  readonly #platform: Pick<Platform, "store" | "presence">;
  readonly #key: Key;
  readonly #limits: Limits;
  #id = randomUUID().slice(0, 8);
  /** Given up here, and not yet written. */
  #given: Run[] = [];

  constructor(platform: Pick<Platform, "store" | "presence">, key: Key, limits: Limits) {
    this.#platform = platform;
    this.#key = key;
    this.#limits = limits;
  }

  /** Brings the share into line with the demand. With no demand it hands everything back. */
  async sync(demand: () => Demand | undefined): Promise<void> {
    let take = (): void => {};
    try {
      const change = async (item: LimiterItem | undefined): Promise<LimiterItem | undefined> => {
        const gone = await this.#goneOf(item?.holders ?? []);
        const next = this.#settle(item ?? { holders: [], cooling: [], blockedUntil: 0 }, gone, demand());
        take = next.take;
        return next.item;
      };
      const expiresAt = Math.max(Date.now() + (this.#limits.rate?.windowMs ?? 0), this.blockedUntil) + KEEP_MS;
      await updateItem(this.#platform.store, this.#key, change, { expiresAt });
    } catch (error) {
      // The write may have landed or not. The old grant is left to expire, and then counts as spent.
      this.#id = randomUUID().slice(0, 8);
      this.#forget();
      throw error;
    }
    this.#given = [];
    take();
  }

  #forget(): void {
    this.slots = 0;
    this.seats = new Seats();
    this.validUntil = 0;
    this.#given = [];
  }

  async #goneOf(holders: readonly Holder[]): Promise<Set<string>> {
    const { presence } = this.#platform;
    const gone = new Set<string>();
    for (const { process } of holders) if (process !== presence.id && (await presence.isGone(process))) gone.add(process);
    return gone;
  }

  #settle(item: LimiterItem, gone: Set<string>, demand: Demand | undefined): { item?: LimiterItem; take(): void } {
    const now = Date.now();
    const old = item.holders.find(({ id }) => id === this.#id);
    if (!old) this.#forget();
    const pool = new Seats(item.cooling.filter(([freeAt]) => freeAt > now));
    const others: Holder[] = [];
    for (const holder of item.holders) {
      if (holder === old) continue;
      if (holder.until > now && !gone.has(holder.process)) others.push(holder);
      else pool.add(Math.min(now, holder.until) + holder.coolMs, holder.seats);
    }
    this.blockedUntil = Math.max(this.blockedUntil, item.blockedUntil);
    this.holders = others.length + 1;
    const { mine, take } = demand ? this.#share(others, pool, demand, now) : this.#leave(pool);
    const withLease = (until: number): LimiterItem => ({
      holders: [...others, ...(mine ? [{ ...mine, until }] : [])].sort((a, b) => (a.id < b.id ? -1 : 1)),
      cooling: pool.cooling(now, MAX_RUNS),
      blockedUntil: this.blockedUntil,
    });
    const stored = { ...item, cooling: item.cooling.filter(([freeAt]) => freeAt > now) };
    const isSame = old && old.until - now > LEASE_MS / 2 && canonicalJson(withLease(old.until)) === canonicalJson(stored);
    const until = isSame ? old.until : now + LEASE_MS;
    return {
      item: isSame ? undefined : withLease(until),
      take: () => {
        this.validUntil = mine ? until - LEASE_SLACK_MS : 0;
        take();
      },
    };
  }

  #leave(pool: Seats): { mine?: Omit<Holder, "until">; take(): void } {
    this.#given.push(...this.seats.keepEarliest(0));
    this.slots = 0;
    this.hasMore = true;
    pool.addAll(this.#given);
    return { take: () => {} };
  }

  #share(others: readonly Holder[], pool: Seats, demand: Demand, now: number): { mine: Omit<Holder, "until">; take(): void } {
    const { concurrency, rate } = this.#limits;
    const place = others.filter(({ id }) => id < this.#id).length;
    const turn = Math.floor(now / TURN_MS);
    const shareOf = (total: number, kind: 0 | 1, want: number): number =>
      fairShares(total, others.map(({ wants }) => wants[kind]).toSpliced(place, 0, want), turn)[place] as number;

    const inHand = Math.min(concurrency, Math.max(SLOTS_IN_HAND, rounded(demand.slots)));
    const wantSlots = others.length === 0 ? inHand : Math.min(concurrency, rounded(demand.slots));
    const unheld = concurrency - sum(others.map(({ slots }) => slots));
    const offered = Math.max(0, Math.min(shareOf(concurrency, 0, wantSlots), unheld));
    const slots = Math.min(offered, inHand);
    this.slots = Math.min(this.slots, slots);
    const { wantSeats, taken } = this.#shareSeats(others, pool, demand, now, (total, want) => shareOf(total, 1, want));
    return {
      mine: {
        id: this.#id,
        process: this.#platform.presence.id,
        slots: Math.max(slots, demand.inFlight),
        seats: rate ? this.seats.size + demand.unwritten + countOf(taken) : 0,
        wants: [wantSlots, wantSeats],
        coolMs: (rate?.windowMs ?? 0) + MAX_TRANSIT_MS,
      },
      take: () => {
        this.slots = slots;
        this.hasMoreSlots = slots < offered;
        this.seats.addAll(taken);
      },
    };
  }

  #shareSeats(
    others: readonly Holder[],
    pool: Seats,
    demand: Demand,
    now: number,
    shareOf: (total: number, want: number) => number,
  ): { wantSeats: number; taken: Run[] } {
    if (!this.#limits.rate) return { wantSeats: 0, taken: [] };
    const { requests, windowMs } = this.#limits.rate;
    const soon = this.seats.countFreeBy(now + HORIZON_MS);
    const far = this.seats.keepEarliest(soon);
    this.#given.push(...far);
    pool.addAll(this.#given);

    const held = sum(others.map(({ seats }) => seats)) + soon + demand.unwritten;
    const free = requests - held - pool.size;
    // There are too many seats after the limit was lowered.
    if (free < 0) pool.takeEarliest(-free);
    else pool.add(0, free);
    const usable = Math.min(requests, held + pool.countFreeBy(now + HORIZON_MS));
    this.dryUntil = usable === 0 ? pool.earliest : 0;

    // A lone worker takes what the limit yields within the horizon, which for a short window is everything.
    const ahead = others.length === 0 ? Math.ceil((requests * HORIZON_MS) / windowMs) : 0;
    const inUse = soon - this.seats.countFreeBy(now) + demand.unwritten;
    const wantSeats = Math.min(requests, others.length === 0 ? inUse + demand.seats + ahead : rounded(inUse + demand.seats));
    const target = Math.max(0, Math.min(shareOf(usable, wantSeats), wantSeats) - demand.unwritten);
    const excess = this.seats.keepEarliest(target);
    this.#given.push(...excess);
    pool.addAll(excess);
    const taken = pool.takeEarliest(Math.min(target - this.seats.size, pool.countFreeBy(now + HORIZON_MS)));
    this.hasMore = target + demand.unwritten >= wantSeats && pool.earliest <= now;
    return { wantSeats, taken };
  }
}
