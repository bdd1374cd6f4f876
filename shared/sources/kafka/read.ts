import { PenstockError } from "../../core/errors.ts";
import { mapParallel } from "../../core/parallel.ts";
import { Pause } from "../../core/pause.ts";
import type { RecordShape } from "../../records/shape.ts";
import type { Context, Reader } from "../source.ts";
import type { Cluster } from "./cluster.ts";
import { refusalIn } from "./failure.ts";
import { batchesIn, type Message } from "./messages.ts";
import type { Range } from "./offsets.ts";
import { pagesOf } from "./pages.ts";
import { fetchFrom, offsetAt } from "./protocol.ts";

export { Cluster } from "./cluster.ts";

const PARTITIONS_AT_ONCE = 16;
const PAGE_MESSAGES = 5000;
const MAX_EMPTY_FETCHES = 10;

/** What each partition holds now. */
export async function rangesOf(cluster: Cluster, topic: string, context: Context): Promise<Range[]> {
  return mapParallel(await cluster.partitions(topic, context), PARTITIONS_AT_ONCE, (partition) =>
    cluster.ask(topic, partition, context, async (connection) => {
      const from = await offsetAt(connection, topic, partition, "start");
      return { partition, from, to: await offsetAt(connection, topic, partition, "end") };
    }),
  );
}

export async function readRange(
  cluster: Cluster,
  topic: string,
  shape: RecordShape,
  range: Range,
  reader: Reader,
): Promise<void> {
  const { partition, to } = range;
  const where = `partition ${partition} of the topic ${topic}`;
  let { from } = range;
  let held: Message[] = [];

  async function emit(fetchedAt: number): Promise<void> {
    reader.checkpoint({ partition, from, to });
    await Promise.all(Array.from(pagesOf(held, shape, partition, fetchedAt), (page) => reader.emit(page)));
    held = [];
  }

  for (let empty = 0; from < to; ) {
    if (from > range.from && reader.pace.pause.aborted) throw new Pause();
    const [asked, fetchedAt] = [from, Date.now()];
    const fetched = await cluster
      .ask(topic, partition, reader, (connection) => fetchFrom(connection, topic, partition, asked))
      .catch((error: unknown) => {
        if (refusalIn(error) !== "OFFSET_OUT_OF_RANGE") throw error;
        const advice = "Run again to see what is left";
        throw new PenstockError(
          "data_loss",
          `Offset ${asked} of ${where} was removed, as by retention, while it was being read. ${advice}.`,
        );
      });
    for await (const { messages, next } of batchesIn(fetched, where)) {
      for (const message of messages) if (message.offset >= from && message.offset < to) held.push(message);
      from = Math.max(from, next);
      if (from >= to) break;
      if (held.length >= PAGE_MESSAGES) await emit(fetchedAt);
    }
    await emit(fetchedAt);
    empty = from > asked ? 0 : empty + 1;
    if (empty === MAX_EMPTY_FETCHES) {
      throw new PenstockError(
        "source_failed",
        `In ${MAX_EMPTY_FETCHES} fetches, the broker gives nothing from offset ${from} of ${where}, which ends at ${to}. Check its log.`,
      );
    }
  }
}
