import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, PenstockError } from "../core/errors.ts";
import { isRecord } from "../core/exact.ts";
import type { Json } from "../core/json.ts";
import { Pause } from "../core/pause.ts";
import { total } from "../core/total.ts";
import type { Platform } from "../ports/platform.ts";
import { SeenKeys } from "../records/drift.ts";
import { noteMisnamed } from "../records/misnamed.ts";
import { preview } from "../records/preview.ts";
import {
  type Context,
  type NodeShape,
  type Page,
  type Reader,
  Restart,
  type Source,
  type Trace,
  type Unit,
} from "../sources/source.ts";
import { type LookOptions, type Opened, withoutNodeKeys, withSource } from "./open.ts";
import { chosenNodes } from "./plan.ts";
import type { Pinned } from "./types.ts";

type Preview = Awaited<ReturnType<typeof preview>>;

export interface NodeSample extends Preview {
  readonly node: string;
  readonly builtBy?: NodeShape["builtBy"];
  readonly requests: readonly Trace[];
  /** What a run would warn of. */
  readonly warnings: readonly string[];
  readonly error?: string;
}

export interface SampleOptions extends LookOptions {
  readonly node?: string;
  /** Keeps the headers and bodies of the first requests. */
  readonly detail?: boolean;
  /** Hears of each request as soon as it has its answer. */
  readonly onRequest?: (trace: Trace) => void;
}

interface Work {
  readonly work: Json;
  readonly pollAfterMs?: number;
}

export const SAMPLE_RECORDS = 100;
/** A sample that finds nothing ends here, and does not walk the whole source. */
const SAMPLE_REQUESTS = 100;
const DETAILED_REQUESTS = 5;

/** Reads a node's work one piece at a time, in source order, until it has enough. */
class Sampler {
  readonly pages: Page[] = [];
  readonly requests: Trace[] = [];
  readonly warnings = new Set<string>();
  readonly #source: Source;
  readonly #node: string;
  readonly #enough = new AbortController();
  readonly #context: Context;

  constructor(source: Source, node: string, { pace, observer }: Context, detail: boolean) {
    const { requests } = this;
    this.#source = source;
    this.#node = node;
    this.#context = {
      pace: { ...pace, pause: AbortSignal.any([pace.pause, this.#enough.signal]) },
      observer: {
        ...observer,
        get wantsDetail(): boolean {
          return detail && requests.length < DETAILED_REQUESTS;
        },
        log: (level, message) => {
          if (level !== "info") this.warnings.add(message);
        },
        request: (trace) => {
          observer.request(trace);
          if (requests.push(trace()) >= SAMPLE_REQUESTS) this.#enough.abort();
        },
      },
    };
  }

  get #wanted(): number {
    return SAMPLE_RECORDS - total(this.pages, ({ records }) => records.length);
  }

  async run(): Promise<void> {
    try {
      for (const unit of await this.#source.plan(this.#node, { state: undefined, now: Date.now() }, this.#context)) {
        if (unit.work !== undefined) await this.#read(unit, { work: unit.work });
      }
    } catch (error) {
      if (!(error instanceof Pause)) throw error;
      if (this.#enough.signal.aborted || this.pages.length > 0) return;
      throw new PenstockError(
        "deadline_exceeded",
        "The source gave no records in the time that a sample has. A run waits for longer.",
      );
    }
  }

  async #read(unit: Unit, { work, pollAfterMs }: Work): Promise<void> {
    if (this.#context.pace.pause.aborted) throw new Pause();
    const more = pollAfterMs === undefined ? await this.#piece(unit, work) : await this.#await(unit, work, pollAfterMs);
    for (const next of more) await this.#read(unit, next);
  }

  async #await(unit: Unit, work: Json, firstMs: number): Promise<Work[]> {
    for (let attempt = 1, waitMs = firstMs; ; attempt++) {
      await sleep(waitMs, undefined, { signal: this.#context.pace.pause }).catch(() => Promise.reject(new Pause()));
      const result = (await this.#source.poll?.(this.#node, work, attempt, { ...this.#context, unit })) ?? { ready: [] };
      if ("ready" in result) return result.ready.map((ready) => ({ work: ready }));
      waitMs = result.waitMs;
    }
  }

  async #piece(unit: Unit, work: Json): Promise<Work[]> {
    const more: Work[] = [];
    const before = this.pages.length;
    const ignore = (): void => undefined;
    const wanted = (): number => this.#wanted;
    const reader: Reader = {
      ...this.#context,
      unit,
      resumed: false,
      get wanted(): number {
        return wanted();
      },
      emit: async (page) => {
        if (page.records.length > 0) this.pages.push({ ...page, records: page.records.slice(0, wanted()) });
        if (wanted() === 0) this.#enough.abort();
      },
      discard: () => void this.pages.splice(before),
      spawn: (next) => void more.push({ work: next }),
      await: (next, pollAfterMs) => void more.push({ work: next, pollAfterMs }),
      checkpoint: ignore,
      spare: ignore,
      replace: ignore,
      mark: ignore,
    };
    await this.#source.read(this.#node, work, reader);
    return more;
  }
}

async function sampleNode(
  { source, redactor, parameters }: Opened,
  shape: NodeShape,
  context: Context,
  detail: boolean,
): Promise<NodeSample> {
  const sampler = new Sampler(source, shape.name, context, detail);
  let error: string | undefined;
  const note = (cause: unknown): undefined => {
    if (!(cause instanceof PenstockError || cause instanceof Restart)) throw cause;
    error ??= messageOf(cause);
  };
  await sampler.run().catch(note);
  const typed =
    (await preview(shape.records, sampler.pages, parameters, (text) => redactor.text(text)).catch(note)) ??
    (await preview(shape.records, [], parameters));
  const rows = typed.rows.slice(0, SAMPLE_RECORDS);
  const seen = new SeenKeys();
  for (const record of sampler.pages.flatMap(({ records }) => records)) if (isRecord(record)) seen.add(record);
  const warnings = [...sampler.warnings, ...noteMisnamed(shape.records, [...seen.keys])];
  return redactor.json({ node: shape.name, builtBy: shape.builtBy, ...typed, rows, requests: sampler.requests, warnings, error });
}

/** Reads the first records of each node from the live source. It writes no table and no state. */
export function sample(
  platform: Platform,
  pinned: Pinned,
  { node, detail = false, onRequest, ...options }: SampleOptions = {},
): Promise<NodeSample[]> {
  const offered = node === undefined ? pinned : withoutNodeKeys(pinned, "optIn");
  return withSource(platform, offered, options, async (opened, { pace, observer }) => {
    const request = (trace: () => Trace): void => onRequest?.(opened.redactor.json(trace()));
    const context = { pace, observer: { ...observer, request } };
    const shapes = chosenNodes(await opened.source.nodes(context), node === undefined ? undefined : [node]);
    return Promise.all(shapes.filter(({ table }) => table).map((shape) => sampleNode(opened, shape, context, detail)));
  });
}
