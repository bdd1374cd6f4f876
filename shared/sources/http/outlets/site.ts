import { PenstockError } from "../../../core/errors.ts";
import type { Scope } from "../../../manifest/templates.ts";
import type { Reader } from "../../source.ts";
import type { Connector } from "../connector.ts";
import type { Outlet } from "../piece.ts";
import { partitionOf } from "../routers/routers.ts";
import { markName } from "../state.ts";
import type { Position, Watch } from "../strategies/strategy.ts";
import type { Stream } from "../stream.ts";
import { detailOf, type Memos, type NoteWork, type RecordsWork } from "../work.ts";

/** A consumer of the records that are new to a position. */
export interface Consumer extends Pick<Outlet, "hasEnough"> {
  take(records: unknown[], fetchedAt: number, dropped: number): Promise<void> | undefined;
  finish(isPartial: boolean, mark: NoteWork["mark"]): void;
}

/** What the outlets of one piece of a node's records have in common. */
export class Site {
  readonly connector: Connector;
  readonly reader: Reader;
  readonly work: RecordsWork;
  readonly memos: Memos;
  readonly stream: Stream;
  readonly partition: string;
  /** The watch that reaches furthest back. It shapes the request. */
  widest: Watch | undefined;
  /** The request's template values, for `add`. */
  scope: Scope = {};
  readonly warn = (message: string): void => this.reader.observer.log("warn", message);

  constructor(connector: Connector, reader: Reader, work: RecordsWork, memos: Memos) {
    this.connector = connector;
    this.reader = reader;
    this.work = work;
    this.memos = memos;
    this.stream = connector.stream(work.route.node);
    this.partition = partitionOf(this.stream, work.route.slice);
  }

  memo(name: string): Record<string, unknown> {
    this.memos[name] ??= {};
    return this.memos[name];
  }

  watched(name: string, track: string, position: Position, consumer: Consumer): Outlet {
    const { span = {}, report } = this.work;
    const { now } = detailOf(this.reader.unit);
    const memo = this.memo(name);
    const watch = this.stream.strategy.watch({ position, partition: this.partition, span, now, memo });
    // A cursor knows again the records that it has appended, but a feed that starts afresh would add them all a second time.
    const doubles = this.stream.mode === "append" && this.stream.spec.incremental?.strategy === "token";
    const tell = (message: string): void => {
      if (doubles && memo.hasRecords)
        throw new PenstockError("source_failed", `${message} Until then, each run would add the same rows.`);
      this.warn(message);
    };
    if (!this.widest || (watch.reach ?? 0) <= (this.widest.reach ?? 0)) this.widest = watch;
    return {
      take(records, answer) {
        memo.hasRecords ||= records.length > 0;
        const wanted = watch.select?.(records) ?? records;
        return consumer.take(wanted, report?.submittedAt ?? answer.sentAt, records.length - wanted.length);
      },
      turned: watch.turned,
      hasEnough: consumer.hasEnough ?? watch.isPast,
      finish: (isPartial) => {
        if (!position.remembers || !watch.mark) return consumer.finish(isPartial, undefined);
        const mark = isPartial ? null : watch.mark(tell);
        consumer.finish(isPartial, mark === undefined ? undefined : [markName(track, this.partition, span), mark]);
      },
    };
  }
}
