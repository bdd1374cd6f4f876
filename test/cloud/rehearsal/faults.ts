import { seeded } from "../../support/storm.ts";

/** How often each thing goes wrong, as a share of the chances it has, and how often it has. The draws are seeded. */
export class Faults {
  /** For messages `duplicate`, `reorder` and `partialBatch`, for invocations `shortTimeout`, and for calls the kinds in `mishaps.ts`. */
  rates = {};
  /** By service: how many times as likely a mishap is there. Services that are seldom called would otherwise be spared. */
  weights = {};
  counts = {};
  random = seeded(1);

  strikes(kind, weight = 1) {
    const struck = this.rates[kind] !== undefined && this.random() < this.rates[kind] * weight;
    if (struck) this.counts[kind] = (this.counts[kind] ?? 0) + 1;
    return struck;
  }
}
