import { setImmediate as nextTurn } from "node:timers/promises";
import { PenstockError } from "../../../core/errors.ts";
import { Pause } from "../../../core/pause.ts";
import { Undecodable } from "../../../records/decode/decoded.ts";
import type { Context, Reader } from "../../source.ts";
import type { Answer, Client, OkAnswer, OtherAnswer } from "../client/types.ts";
import { LookAhead, release } from "./look-ahead.ts";
import {
  afterTurn,
  checkPages,
  checkTotal,
  countAt,
  type Pages,
  type Progress,
  pathAbsent,
  saysLast,
  type Turn,
} from "./pages.ts";
import type { Place } from "./paginator.ts";
import { digestOf, keyOf, printOf, Repeats, type Sighting } from "./repeats.ts";
import { ScrollTries } from "./scroll.ts";
import { checkOnlyPage } from "./unread.ts";

/** Where a listing's records go. */
export interface Visitor {
  /** Takes records at once; the promise only holds the walk back. A huge page comes in several batches. */
  take(records: unknown[], answer: OkAnswer): Promise<void> | undefined;
  /** The progress covers exactly what has been taken. */
  reached(progress: Progress, answer: OkAnswer): void;
  /** A failure came part of the way through a page, so no progress says what has been taken. */
  torn(): void;
  /** Present when the rest of the listing may turn out to be of no use. Nothing is then fetched ahead. */
  readonly hasEnough?: () => boolean;
}

/** What was taken must be dropped. `reason` is a sentence, less its full stop. */
export type Setback = { readonly kind: "again" | "splitWindow" | "resync"; readonly reason: string };

export type Ending = { readonly kind: "done"; readonly isPartial?: boolean } | Setback;

export type Walker = Context & Partial<Pick<Reader, "resumed" | "wanted">>;

const PAGE_CHANGED: Setback = { kind: "again", reason: "A page changed while it was being read" };
const PAST_THE_END = [404, 416];
const PAST_A_SHORT_PAGE = [400, ...PAST_THE_END];
const MOST_AHEAD = 128;

/** Reads a listing from where its progress stands, to its end or to a `Pause`. */
export class Walk {
  readonly #client: Client;
  readonly #pages: Pages;
  #progress: Progress;
  readonly #visitor: Visitor;
  readonly #reader: Walker;
  readonly #repeats: Repeats;
  readonly #ahead: LookAhead;

  constructor(client: Client, pages: Pages, progress: Progress, visitor: Visitor, reader: Walker) {
    this.#client = client;
    this.#pages = pages;
    this.#progress = progress;
    this.#visitor = visitor;
    this.#reader = reader;
    this.#repeats = new Repeats(progress.trail);
    this.#ahead = new LookAhead((place, context) => this.#fetch(place, context), reader);
  }

  async run(): Promise<Ending> {
    if (this.#reader.resumed && (await this.#hasShifted())) {
      return { kind: "again", reason: "The records may have moved since this read was interrupted" };
    }
    try {
      for (;;) {
        const answer = await (this.#isScrolling ? this.#nextOfScroll() : this.#nextAnswer());
        if (!answer) return { kind: "again", reason: "An answer of the scroll was lost, and its page with it" };
        const ending = answer.kind === "ok" ? await this.#read(answer).finally(() => release(answer)) : this.#refused(answer);
        if (ending) return ending;
        if (this.#reader.pace.pause.aborted && this.#ahead.size === 0) throw new Pause();
      }
    } catch (error) {
      if (error instanceof Undecodable) return { kind: "again", reason: `A page broke off (${error.message})` };
      throw error;
    } finally {
      await this.#ahead.drop();
    }
  }

  #fetch(place: Place, context: Context): Promise<Answer> {
    const { call, paginator } = this.#pages;
    const page = paginator.call(call, place);
    if (!paginator.counting || place === paginator.first) return this.#client.fetch(page, context);
    const isAfterShort = this.#progress.isWaning && place === this.#progress.place;
    return this.#client.fetch({ ...page, passStatuses: isAfterShort ? PAST_A_SHORT_PAGE : PAST_THE_END }, context);
  }

  /** A status that could mean the end is believed only the second time. */
  async #nextAnswer(): Promise<Answer> {
    const { place } = this.#progress;
    const answer = await (this.#ahead.take(place) ?? this.#fetch(place, this.#reader));
    return answer.kind === "status" ? this.#fetch(place, this.#reader) : answer;
  }

  /** Its token stays the same, or may yet turn out to. */
  get #isScrolling(): boolean {
    const { pages, place, trail } = this.#progress;
    return this.#pages.paginator.scrolls === true && (pages === 1 || keyOf(place) === keyOf(trail.previous?.place ?? 0));
  }

  /** Gives `undefined` if a page may have been passed over. */
  async #nextOfScroll(): Promise<Answer | undefined> {
    const tries = new ScrollTries(this.#reader);
    const answer = await this.#fetch(this.#progress.place, tries.context).catch((error: unknown) => {
      if (tries.lostAny) this.#visitor.torn();
      throw error;
    });
    if (!tries.lostOneBefore) return answer;
    await release(answer);
    return undefined;
  }

  async #peek<T>(place: Place, look: (answer: OkAnswer) => T | Promise<T>): Promise<T | undefined> {
    const answer = await this.#fetch(place, this.#reader);
    try {
      return answer.kind === "ok" ? await look(answer) : undefined;
    } finally {
      await release(answer);
    }
  }

  async #hasShifted(): Promise<boolean> {
    const { previous } = this.#progress.trail;
    if (!previous || !this.#pages.paginator.counting) return this.#isScrolling;
    return (await this.#peek(previous.place, ({ decoded }) => printOf(decoded))) !== previous.print;
  }

  #refused(answer: OtherAnswer): Ending {
    if (answer.kind === "splitWindow" || answer.kind === "resync") return { kind: answer.kind, reason: answer.describe() };
    if (this.#progress.begun) return PAGE_CHANGED;
    if (answer.kind === "status") return this.#end();
    if (this.#progress.pages > 0) {
      throw new PenstockError(
        "source_failed",
        `${answer.describe()}. IGNORE applies only to a first page: here it would drop all after row ${this.#progress.rows}.`,
      );
    }
    return { kind: "done", isPartial: true };
  }

  #end(): Ending {
    checkTotal(this.#progress.rows, this.#progress.total);
    return { kind: "done", isPartial: this.#progress.isPartial };
  }

  async #read(answer: OkAnswer): Promise<Ending | undefined> {
    const before = this.#progress;
    const turn = await this.#judge(answer);
    if ("kind" in turn) return turn;
    if (turn.next === undefined) checkTotal(before.rows + turn.rows, turn.total);
    const progress = afterTurn(before, turn, answer);
    if (turn.next !== undefined) checkPages(progress);
    this.#progress = progress;
    this.#repeats.add(progress.trail);
    if (progress.isGrowing && !before.isGrowing) await this.#ahead.drop();
    // The requests are written to their sockets before the page's rows take up the processor.
    if (turn.next !== undefined && this.#sendAhead()) await nextTurn();
    try {
      await this.#hand(answer, turn, before);
    } catch (error) {
      if (!(error instanceof Pause)) this.#visitor.torn();
      throw error;
    }
    const isOver = turn.next === undefined || this.#visitor.hasEnough?.();
    return isOver ? { kind: "done", isPartial: progress.isPartial } : undefined;
  }

  async #judge(answer: OkAnswer): Promise<Turn | Ending> {
    const { call, paginator, rules, isKeyless } = this.#pages;
    const progress = this.#progress;
    const { decoded } = answer;
    if (progress.begun && progress.begun.print !== printOf(decoded)) return PAGE_CHANGED;
    const mayBeOver = paginator.counting !== undefined && progress.isWaning;
    if (decoded.found === "absent" && !call.selector.allowMissing) {
      if (mayBeOver) return this.#end();
      throw pathAbsent(call, answer);
    }

    const total = this.#totalIn(answer);
    if (total !== undefined && total < (progress.total ?? 0)) {
      return { kind: "again", reason: `The API's total fell from ${progress.total} to ${total}, so rows have shifted` };
    }
    const hasRisen = paginator.counting && (total ?? 0) > (progress.total ?? Infinity);
    if (hasRisen && isKeyless && (await this.#hasShifted())) {
      const reason = `The API's total rose from ${progress.total} to ${total} and rows have shifted, so without uniqueKeys some would be doubled`;
      return { kind: "again", reason };
    }
    const rows = this.#rowsToTake(decoded.count);
    const known = Math.max(progress.rows + rows, this.#visitor.hasEnough ? 0 : (total ?? 0));
    if (rules.cap && known >= rules.cap.records) {
      return { kind: "splitWindow", reason: `The request reached the API's cap of ${rules.cap.records} records` };
    }

    const isLast = saysLast(rules, answer, progress.longest) || (paginator.counting && progress.rows + rows === total);
    const next = isLast ? undefined : paginator.next(progress.place, answer, rows);
    const isOnlyPage = next === undefined && progress.pages === 0;
    if (isOnlyPage && paginator.first === null && !isLast && total === undefined) {
      checkOnlyPage(this.#pages, answer, this.#reader.observer);
    }
    if (isOnlyPage || !paginator.remedy) return { sighting: { place: progress.place }, rows, total, next };

    const sighting: Sighting = { place: progress.place, print: printOf(decoded) };
    const digestAt = async (place: Place): Promise<string | undefined> =>
      paginator.scrolls ? undefined : this.#peek(place, (earlier) => digestOf(earlier.decoded));
    if (await this.#repeats.isRepeat(sighting, decoded, digestAt)) {
      if (mayBeOver && sighting.digest === progress.trail.previous?.digest) return this.#end();
      throw this.#repeated("the same records as an earlier page");
    }
    if (next !== undefined && !paginator.scrolls && this.#repeats.hasVisited(next, progress.place)) {
      throw this.#repeated("a cursor that was already followed");
    }
    return { sighting, rows, total, next };
  }

  #repeated(what: string): PenstockError {
    return new PenstockError("source_failed", `Page ${this.#progress.pages + 1} has ${what}. ${this.#pages.paginator.remedy}`);
  }

  #totalIn({ decoded }: OkAnswer): number | undefined {
    const { rules, paginator } = this.#pages;
    const total = countAt(decoded.document, rules.totalPath);
    if (rules.totalPath && total === undefined && this.#progress.pages === 0 && decoded.count > 0) {
      const path = rules.totalPath.join(".");
      this.#reader.observer.log(
        "warn",
        `The first page has no number at totalPath ${path}, so the rows cannot be checked against it.`,
      );
    }
    // Some APIs count only what a page holds once the cursor has passed the last record.
    const isPastTheEnd = total === 0 && decoded.count === 0 && !paginator.counting;
    return total === undefined || isPastTheEnd ? this.#progress.total : total;
  }

  /** A page that fills a gap runs into the one that was fetched ahead. */
  #rowsToTake(count: number): number {
    const { counting } = this.#pages.paginator;
    const { nearest } = this.#ahead;
    if (!counting || typeof nearest !== "number") return count;
    return Math.min(count, counting.between(this.#progress.place as number, nearest, Infinity));
  }

  #sendAhead(): boolean {
    const { counting, scrolls } = this.#pages.paginator;
    const { place, rows, total, longest, isGrowing } = this.#progress;
    const ahead = this.#ahead;
    if (scrolls || this.#visitor.hasEnough || this.#reader.wanted !== undefined || this.#reader.pace.pause.aborted) return false;
    const before = ahead.size;
    if (before === 0) ahead.send(place);
    if (counting && total !== undefined && !isGrowing) {
      const most = Math.min(MOST_AHEAD, 2 * this.#client.capacity.inFlight);
      while (ahead.size < most) {
        const farther = counting.after(ahead.farthest as number, longest);
        if (rows + counting.between(place as number, farther, longest) >= total) break;
        ahead.send(farther);
      }
    }
    return ahead.size > before;
  }

  async #hand(answer: OkAnswer, { rows, sighting }: Turn, before: Progress): Promise<void> {
    const { pace, wanted } = this.#reader;
    const skipped = before.begun?.rows ?? 0;
    let print = sighting.print;
    let passed = 0;
    let held: Promise<void> | undefined;
    for await (const batch of answer.decoded.batches()) {
      if (passed >= rows) break;
      const [from, to] = [Math.max(0, skipped - passed), Math.min(batch.length, rows - passed)];
      passed += to;
      if (from >= to) continue;
      if (passed < rows) print ??= printOf(answer.decoded);
      held = this.#visitor.take(to - from < batch.length ? batch.slice(from, to) : batch, answer);
      if (passed >= rows) break;
      await held;
      if ((wanted === undefined ? pace.stop : pace.pause).aborted) {
        this.#visitor.reached({ ...before, begun: { rows: passed, print } }, answer);
        throw new Pause();
      }
    }
    this.#visitor.reached(this.#progress, answer);
    await held;
  }
}
