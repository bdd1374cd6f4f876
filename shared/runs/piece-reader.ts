import type { Json } from "../core/json.ts";
import type { Pace } from "../core/pause.ts";
import type { Lander } from "../landing/lander.ts";
import { Malformed, StrayRow, type Tally } from "../records/shape.ts";
import type { Observer, Page, Reader, Unit, UnitRef } from "../sources/source.ts";
import type { Pacer } from "./pace.ts";
import { addTally, emptyTally, type Part, type Piece, sortable } from "./tasks.ts";
import type { Watch } from "./watch.ts";

export interface Spawn {
  /** The unit whose piece spawned it. */
  readonly from: string;
  readonly node: string;
  readonly piece: Piece;
}

/** What the pieces of one task share. */
export interface Bench {
  readonly node: string;
  readonly lander: Lander;
  readonly stash: string;
  readonly pace: Pacer;
  readonly watch: Watch;
  /** An earlier attempt may have read on from these pieces' checkpoints. */
  readonly retried: boolean;
  readonly spawns: Spawn[];
}

/** Takes what a source reads for one piece into the task's files and its unit's part. */
export class PieceReader implements Reader {
  readonly unit: Unit;
  readonly resumed: boolean;
  readonly pace: Pace;
  readonly stash: string;
  readonly observer: Observer;
  /** It has made a checkpoint in this task. */
  moved = false;
  readonly #bench: Bench;
  readonly #piece: Piece;
  readonly #part: Part;
  /** What it has added to the part's tally. */
  readonly #added: Tally = emptyTally();
  #work: Json;
  #order: string;
  #spawned: number;

  constructor(bench: Bench, piece: Piece, unit: Unit, part: Part) {
    const { watch } = bench;
    this.unit = unit;
    this.resumed = piece.resumed === true || bench.retried;
    this.pace = bench.pace;
    this.stash = bench.stash;
    this.observer = {
      wantsDetail: false,
      request(trace) {
        part.requests++;
        watch.request(trace);
      },
      waited: (ms) => watch.waited(ms),
      log(level, message) {
        if (level === "error") part.shortfall ??= watch.redact(message);
        else watch.log(level, message);
      },
    };
    this.#bench = bench;
    this.#piece = piece;
    this.#part = part;
    this.#work = piece.work;
    this.#order = piece.order;
    this.#spawned = piece.spawned ?? 0;
  }

  emit(page: Page): Promise<void> {
    const { lander } = this.#bench;
    const { key: unit, account, window } = this.unit;
    const { partition, fetchedAt, filtered = 0 } = page;
    const tally = lander.add(page, { unit, order: this.#order, account, window: window?.from, partition, fetchedAt });
    this.#count({ ...tally, in: tally.in + filtered, filtered: tally.filtered + filtered }, 1);
    if (tally.deadLetters > 0 && page.records.some((record) => record instanceof Malformed && !(record instanceof StrayRow)))
      this.#part.malformed = true;
    return lander.drain();
  }

  #count(tally: Tally, sign: 1 | -1): void {
    addTally(this.#added, tally, sign);
    addTally(this.#part.tally, tally, sign);
    this.#bench.watch.rows += sign * tally.in;
  }

  #emitted(): Tally {
    return addTally({ ...this.#added }, this.#piece.tally ?? emptyTally());
  }

  checkpoint(work: Json): void {
    this.#work = work;
    this.moved = true;
    this.#bench.pace.progressed();
  }

  discard(): void {
    this.#count(this.#emitted(), -1);
    this.#part.discarded.push(this.#order);
    // "!" sorts before the "." that leads to a child.
    this.#order += "!";
  }

  spawn(work: Json, unit?: UnitRef, once?: string): void {
    this.#spawn({ work }, unit, once);
  }

  await(work: Json, delayMs: number): void {
    this.#spawn({ work, pollAt: Date.now() + delayMs });
  }

  #spawn(what: Pick<Piece, "work" | "pollAt">, target?: UnitRef, name?: string): void {
    const { node, spawns } = this.#bench;
    const order = `${this.#order}.${sortable(this.#spawned++)}`;
    const own = !target || (target.node === node && target.key === this.unit.key);
    const inherited = own ? this.#piece.once : undefined;
    const once = name === undefined ? inherited : { name, first: order };
    spawns.push({
      from: this.unit.key,
      node: target?.node ?? node,
      piece: { ...what, unit: target?.key ?? this.unit.key, order, once },
    });
  }

  spare(partition?: string): void {
    this.#part.spared.push(partition ?? null);
  }

  replace(partition: string): void {
    this.#part.replaced.push(partition);
  }

  mark(name: string, value: Json): void {
    this.#part.marks.push([name, value]);
  }

  /** Ends its share of this task, and gives the piece as it would go on. */
  leave(): Piece {
    const { once } = this.#piece;
    if (once) this.#part.onces.push([once.name, once.first, this.#order, this.#added]);
    const resumed = this.resumed && !this.moved;
    return { ...this.#piece, work: this.#work, order: this.#order, tally: this.#emitted(), spawned: this.#spawned, resumed };
  }
}
