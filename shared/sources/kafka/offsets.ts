import { PenstockError } from "../../core/errors.ts";
import { isObject, type Json } from "../../core/json.ts";

/** What tells a topic from another of its name, as far as the brokers say. */
export type Identity = { readonly topicId?: string; readonly clusterId?: string };

/** The next offset to read in each partition. */
export type State = Identity & { readonly offsets: Readonly<Record<string, number>> };

/** Offsets of one partition, from the first up to but not including `to`. */
export type Range = { readonly partition: number; readonly from: number; readonly to: number };

export function stateAt(ranges: readonly Range[], edge: "from" | "to"): State {
  return { offsets: Object.fromEntries(ranges.map((range) => [range.partition, range[edge]])) };
}

export function checkState(state: Json): Json {
  const isOffset = ([partition, offset]: [string, unknown]): boolean =>
    /^(?:0|[1-9]\d*)$/.test(partition) && Number.isSafeInteger(offset) && (offset as number) >= 0;
  const offsets = isObject(state) && state.offsets;
  if (isObject(offsets) && Object.entries(offsets).every(isOffset)) return { offsets } as State;
  throw new PenstockError(
    "invalid_argument",
    'A topic\'s state is the next offset of each partition: {"offsets": {"0": 120, "1": 95}}',
  );
}

/** Offsets of one topic say nothing of another. A state that a person has set names none, and so fits any. */
export function checkSameTopic(state: Identity, now: Identity, topic: string): void {
  const key = state.topicId && now.topicId ? "topicId" : "clusterId";
  if (!state[key] || !now[key] || state[key] === now[key]) return;
  throw new PenstockError(
    "failed_precondition",
    `The topic ${topic} was made anew, or is in another cluster: its ${key} is ${now[key]}, and the offsets are of ${state[key]}. ` +
      "To read it from its start, use penstock state reset. If it is a copy with the same offsets, give those to penstock state set.",
  );
}

/** What is left to read of what the topic `holds`. A partition that the state lacks is new, so all of it is owed. */
export function rangesAfter({ offsets }: State, holds: readonly Range[], topic: string): Range[] {
  const ranges = holds.map((held) => ({ ...held, from: offsets[held.partition] ?? 0 }));
  const ends = stateAt(holds, "to").offsets;
  const beyond = Object.entries(offsets).find(([partition, offset]) => offset > (ends[partition] ?? -1));
  if (beyond) {
    throw new PenstockError(
      "failed_precondition",
      `The state is at offset ${beyond[1]} of partition ${beyond[0]}, which the topic ${topic} does not reach: it was made anew or ` +
        "cut back. To read it from its start, use penstock state reset.",
    );
  }
  const lost = holds.filter(({ partition, from }) => (offsets[partition] ?? 0) < from);
  if (lost.length === 0) return ranges;
  const gaps = lost
    .slice(0, 5)
    .map(({ partition, from }) => `${offsets[partition] ?? 0} to ${from - 1} of partition ${partition}`);
  const onward = { offsets: { ...offsets, ...stateAt(lost, "from").offsets } };
  throw new PenstockError(
    "data_loss",
    `Retention removed messages of the topic ${topic} before they were read: offsets ${gaps.join(", ")}${lost.length > 5 ? " and more" : ""}. ` +
      `Run more often, or keep messages longer. To go on without them, give this to penstock state set: ${JSON.stringify(onward)}`,
  );
}
