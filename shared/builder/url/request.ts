import { PenstockError } from "../../core/errors.ts";
import { isRecord, parseJson, stringifyJson, textOf } from "../../core/exact.ts";
import { valueAt, withValueAt } from "../../core/paths.ts";
import type { Path } from "../../sources/http/paging/names.ts";
import { originOf, type Probe } from "../prober.ts";

export type Pairs = readonly (readonly [name: string, value: string])[];

/** A request in the parts that a manifest has. */
export interface ListRequest {
  readonly method: Probe["method"];
  readonly origin: string;
  readonly path: string;
  readonly query: Pairs;
  readonly headers: Pairs;
  readonly body?: unknown;
  readonly isForm?: boolean;
  readonly basic?: Probe["basic"];
}

/** A place in a request for a value of its paging. */
export interface Slot {
  readonly into: "query" | "body";
  readonly path: Path;
}

/** A browser's copy of a request is full of these. The conditional ones would turn a later run's answer into a 304. */
const NOT_KEPT = /^(?:host|connection|content-length|accept-encoding|if-.*|sec-.*|priority|pragma|cache-control|dnt|te)$/i;
const GRAPHQL_VARIABLE = /\$(\w+)\s*:/g;

export const nameOf = ({ path }: Slot): string => path.at(-1) ?? "";

function bodyOf(text: string | undefined): Pick<ListRequest, "body" | "isForm"> {
  if (!text) return {};
  if (/^[^\s={[<]+=/.test(text)) return { body: Object.fromEntries(new URLSearchParams(text)), isForm: true };
  try {
    return { body: parseJson(text) };
  } catch {
    throw new PenstockError("invalid_argument", "The request's body is neither JSON nor a form.");
  }
}

export function listRequestOf({ method, url: given, headers = {}, body: text, basic }: Probe): ListRequest {
  const origin = originOf(given);
  const url = new URL(given);
  const [username = "", password = ""] = [url.username, url.password].map(
    (part) => new URLSearchParams(`=${part.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("") ?? "",
  );
  const isUsual = (name: string, value: string): boolean =>
    /^content-type$/i.test(name) && /^application\/(?:json|x-www-form-urlencoded)\b/.test(value) && Boolean(text);
  return {
    method,
    origin,
    path: url.pathname,
    query: [...url.searchParams],
    headers: Object.entries(headers).filter(([name, value]) => !NOT_KEPT.test(name) && !isUsual(name, value)),
    ...bodyOf(text),
    basic: basic ?? (username || password ? { username, password } : undefined),
  };
}

export function encoded(pairs: Pairs): string {
  const encode = (text: string): string => encodeURIComponent(text).replaceAll("%24", "$");
  return pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&");
}

export function probeOf({ method, origin, path, query, headers, body, isForm, basic }: ListRequest): Probe {
  const url = origin + path + (query.length > 0 ? `?${encoded(query)}` : "");
  const probe = { method, url, headers: Object.fromEntries(headers), basic };
  if (!isForm || !isRecord(body)) return { ...probe, body: body === undefined ? undefined : stringifyJson(body) };
  const form = encoded(Object.entries(body).map(([name, value]) => [name, textOf(value)]));
  return { ...probe, headers: { "content-type": "application/x-www-form-urlencoded", ...probe.headers }, body: form };
}

export function valueIn(request: ListRequest, slot: Slot): unknown {
  return slot.into === "body" ? valueAt(request.body, slot.path) : request.query.find(([name]) => name === nameOf(slot))?.[1];
}

/** With `undefined`, the request goes without it. */
export function withValue(request: ListRequest, slot: Slot, value: unknown): ListRequest {
  if (slot.into === "body") return { ...request, body: parseJson(stringifyJson(withValueAt(request.body, slot.path, value))) };
  const others = request.query.filter(([name]) => name !== nameOf(slot));
  return { ...request, query: value === undefined ? others : [...others, [nameOf(slot), textOf(value)]] };
}

function graphqlQuery({ body }: ListRequest): string | undefined {
  const query = valueAt(body, ["query"]);
  return typeof query === "string" && /^\s*(?:query\b|\{)/.test(query) ? query : undefined;
}

function leavesOf(value: unknown, path: Path): Path[] {
  if (!isRecord(value)) return Array.isArray(value) || path.length === 0 ? [] : [path];
  return path.length < 2 ? Object.entries(value).flatMap(([key, part]) => leavesOf(part, [...path, key])) : [];
}

/** The places that the request itself has. Those of a GraphQL query are its variables. */
export function slotsOf(request: ListRequest): Slot[] {
  const variables = Array.from(graphqlQuery(request)?.matchAll(GRAPHQL_VARIABLE) ?? [], ([, name = ""]) => ["variables", name]);
  return [
    ...request.query.map(([name]): Slot => ({ into: "query", path: [name] })),
    ...[...variables, ...leavesOf(request.body, [])].map((path): Slot => ({ into: "body", path })),
  ];
}

/** Where values of these names could be added. */
export function slotsFor(request: ListRequest, names: readonly string[]): Slot[] {
  if (graphqlQuery(request)) return [];
  const places = isRecord(request.body) ? (["body", "query"] as const) : (["query"] as const);
  return places.flatMap((into) => names.map((name) => ({ into, path: [name] })));
}

export function distinctSlots(slots: readonly Slot[]): Slot[] {
  return [...new Map(slots.map((slot) => [JSON.stringify(slot), slot])).values()];
}
