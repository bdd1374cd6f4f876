import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { bodyOf } from "../../core/body.ts";
import { PenstockError } from "../../core/errors.ts";
import { isRecord, stringifyJson, textOf } from "../../core/exact.ts";
import { childOf, valueAt } from "../../core/paths.ts";
import type { Fetched } from "../../net/fetch.ts";
import { decode, Undecodable } from "../../records/decode/index.ts";
import type { Path } from "../../sources/http/paging/names.ts";
import { oneLine } from "../built.ts";
import type { Probe, Prober } from "../prober.ts";

export type Format = "json" | "jsonl" | "csv";

export interface Answer extends Fetched {
  readonly format: Format;
  /** Of lines of JSON or CSV, the array of them. Undefined when the body is none of the three. */
  readonly document: unknown;
}

export interface Page extends Answer {
  readonly records: readonly unknown[];
  /** What tells its records apart. */
  readonly ids: readonly string[];
}

const TRIES = 3;
const LONGEST_WAIT_MS = 5000;
const EXCERPT_CHARACTERS = 300;

export const isSuccess = ({ status }: Fetched): boolean => status >= 200 && status < 300;
const isPassing = ({ status }: Fetched): boolean => [408, 429, 502, 503, 504].includes(status);

async function documentOf({ body, headers }: Fetched, format: Format): Promise<unknown> {
  const charset = /charset="?([\w:.-]+)/i.exec(headers["content-type"] ?? "")?.[1];
  try {
    const decoded = await decode(bodyOf(body), { format, recordPath: [], charset, scratch: tmpdir() });
    const lines: unknown[][] = [];
    if (format !== "json") for await (const batch of decoded.batches()) lines.push(batch);
    await decoded.dispose();
    return format === "json" ? decoded.document : lines.flat();
  } catch (error) {
    if (error instanceof Undecodable) return undefined;
    throw error;
  }
}

export function refusal(prober: Prober, answer: Fetched, advice: string): PenstockError {
  const excerpt = oneLine(prober.shown(answer).slice(0, EXCERPT_CHARACTERS));
  return new PenstockError("source_failed", `${new URL(answer.url).origin} answered ${answer.status}: ${excerpt}\n${advice}`);
}

/** A busy source is asked again. If it stays busy that is an error, since it would pass for one that has no such page. */
export async function ask(prober: Prober, probe: Probe): Promise<Answer> {
  let answer = await prober.send(probe);
  for (let tries = 1; isPassing(answer); tries++) {
    const waitMs = Number(answer.headers["retry-after"]) * 1000 || tries * 500;
    if (tries === TRIES || waitMs > LONGEST_WAIT_MS) throw refusal(prober, answer, "Try again later.");
    await sleep(waitMs, undefined, { signal: prober.signal });
    answer = await prober.send(probe);
  }
  const type = answer.headers["content-type"] ?? "";
  const format = /csv/.test(type) ? "csv" : /ndjson|jsonl|json-lines/.test(type) ? "jsonl" : "json";
  return { ...answer, format, document: isSuccess(answer) ? await documentOf(answer, format) : undefined };
}

/** Reads the pages of one list. */
export class Listing {
  readonly recordPath: Path;
  readonly key: string | undefined;
  readonly #prober: Prober;

  /** Records are told apart by `key` if they have one, since their other values may change between two requests. */
  constructor(prober: Prober, recordPath: Path, key?: string) {
    this.#prober = prober;
    this.recordPath = recordPath;
    this.key = key;
  }

  pageOf(answer: Answer): Page {
    const records = [valueAt(answer.document, this.recordPath) ?? []].flat();
    const idOf = (record: unknown): string => textOf((this.key && childOf(record, this.key)) ?? stringifyJson(record));
    return { ...answer, records, ids: records.map(idOf) };
  }

  async read(probe: Probe): Promise<Page> {
    return this.pageOf(await ask(this.#prober, probe));
  }

  /** Whether a page says that the list has nothing there, and not that the request was wrong. */
  isPastEnd(page: Page): boolean {
    if (!isSuccess(page)) return page.status === 404 || page.status === 416;
    const isBlank = page.body.length === 0 || (isRecord(page.document) && Object.keys(page.document).length === 0);
    return page.records.length === 0 && (isBlank || valueAt(page.document, this.recordPath) !== undefined);
  }
}

export function isSame(one: Page, other: Page): boolean {
  return one.ids.length === other.ids.length && one.ids.every((id, index) => id === other.ids[index]);
}

/** Most of its records are not on the other page. A few may be, when records are added meanwhile. */
export function isFresh(page: Page, other: Page): boolean {
  const known = new Set(other.ids);
  return page.ids.filter((id) => !known.has(id)).length * 2 > page.ids.length;
}
