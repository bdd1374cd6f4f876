import type { IncomingHttpHeaders } from "node:http";
import type { Backoff } from "../../../manifest/http/manifest.ts";
import { toInstant } from "../../../records/time.ts";

/** The longest that one request is waited for, over all its tries. */
export const MAX_WAIT_MS = 6 * 3_600_000;
const MAX_STEP_MS = 60_000;
const MAX_EXPONENTIAL_MS = 15 * 60_000;
const NUMBER = /^\d+(\.\d+)?$/;
const DURATION_PART = /(\d+(?:\.\d+)?) ?(ms|h|m|s)(?:ec(?:onds?)?|in(?:utes?)?|ours?)? ?/gy;
const UNITS_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** No wait is this many seconds, so such a number is a time; a thousand times more is one in milliseconds. */
const LEAST_EPOCH = 1e9;

function headerOf(headers: IncomingHttpHeaders, name: string): string {
  return String(headers[name.toLowerCase()] ?? "").trim();
}

/** A time with no zone is in UTC. `Date.parse` would take it as local, and finds a date in nearly any text. */
function instantOf(text: string): number {
  if (NUMBER.test(text)) return Number(text) * (Number(text) < LEAST_EPOCH * 1000 ? 1000 : 1);
  const micros = toInstant(text);
  if (micros !== undefined) return Math.ceil(Number(micros) / 1000);
  if (!/\d:\d\d/.test(text)) return Number.NaN;
  return Date.parse(/GMT|UTC|[ECMP][SD]T| [-+]\d{4}/.test(text) ? text : `${text} GMT`);
}

/** Seconds, or such as `1m30s`, `250ms` and `20 seconds`. */
function durationMs(text: string): number | undefined {
  if (NUMBER.test(text)) return Number(text) < LEAST_EPOCH ? Math.ceil(Number(text) * 1000) : undefined;
  const parts = [...text.toLowerCase().matchAll(DURATION_PART)];
  if (text === "" || parts.map(([part]) => part).join("").length < text.length) return undefined;
  return Math.ceil(parts.reduce((ms, [, count, unit = ""]) => ms + Number(count) * (UNITS_MS[unit] ?? 0), 0));
}

/** A wait, or a time. A time is measured on the server's clock where ours is far from it, as its `Date` has whole seconds only. */
function waitMs(text: string, headers: IncomingHttpHeaders): number | undefined {
  const stated = durationMs(text);
  if (stated !== undefined) return stated;
  const at = instantOf(text);
  if (Number.isNaN(at)) return undefined;
  const serverNow = instantOf(headers.date ?? "");
  return Math.max(0, at - (Math.abs(serverNow - Date.now()) > 5_000 ? serverNow : Date.now()));
}

export function retryAfterMs(headers: IncomingHttpHeaders, name = "retry-after"): number | undefined {
  return waitMs(headerOf(headers, name), headers);
}

async function picked(text: string, regex: string | undefined): Promise<string> {
  if (regex === undefined) return text;
  const { RE2JS } = await import("re2js");
  const matcher = RE2JS.compile(regex).matcher(text);
  return matcher.find() ? (matcher.group(Math.min(1, matcher.groupCount())) ?? "") : "";
}

async function statedMs(backoff: Backoff, failures: number, headers: IncomingHttpHeaders): Promise<number | undefined> {
  switch (backoff.type) {
    case "constant":
      return backoff.delayMs;
    case "exponential":
      return Math.min(backoff.baseMs * backoff.factor ** (failures - 1), Math.max(backoff.baseMs, MAX_EXPONENTIAL_MS));
    case "waitTimeFromHeader":
      return retryAfterMs(headers, backoff.header);
    case "waitUntilTimeFromHeader": {
      const ms = waitMs(await picked(headerOf(headers, backoff.header), backoff.regex), headers);
      return ms === undefined ? backoff.minMs : Math.max(ms, backoff.minMs ?? 0);
    }
  }
}

export interface Setback {
  /** Counts from 1. */
  readonly failures: number;
  readonly isThrottled: boolean;
  readonly headers?: IncomingHttpHeaders;
  readonly backoff?: Backoff;
}

/** The wait before the next try. It is never shorter than `Retry-After`. */
export async function delayMs({ failures, isThrottled, headers = {}, backoff }: Setback): Promise<number> {
  const stated = backoff && (await statedMs(backoff, failures, headers));
  const asked = retryAfterMs(headers);
  if (stated === undefined && asked === undefined) {
    const usual = isThrottled ? 500 * 1.5 ** (failures - 1) : 1000 * 2 ** (failures - 1);
    return Math.round(Math.min(usual, MAX_STEP_MS) * (0.75 + Math.random() * 0.5));
  }
  // A server that goes on saying "now" is not asked in a tight loop.
  const least = isThrottled ? Math.min(MAX_STEP_MS, 50 * (failures - 1)) : 0;
  return Math.max(stated ?? 0, asked ?? 0, least);
}
