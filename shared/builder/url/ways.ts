import { textOf } from "../../core/exact.ts";
import { valueAt } from "../../core/paths.ts";
import { total } from "../../core/total.ts";
import { addressOf, urlOf } from "../../net/address.ts";
import { type Path, type Role, roleOf } from "../../sources/http/paging/names.ts";
import { headerOf, isEmptyValue, nextLink, type Signs } from "../../sources/http/paging/signs.ts";
import type { Written } from "../built.ts";
import { isCredentialName } from "../credentials.ts";
import type { Probe } from "../prober.ts";
import { byNextUrl } from "../written-paging.ts";
import type { Page } from "./listing.ts";
import { distinctSlots, encoded, type ListRequest, nameOf, probeOf, type Slot, slotsFor, slotsOf, withValue } from "./request.ts";

/** One way in which a list might be paged. */
export interface Way {
  readonly pagination: Written;
  /** Ends the sentence "It is paged by …". */
  readonly description: string;
  /** The place that the engine fills. */
  readonly slot?: Slot;
  /** The request after these pages, as a run would make it. */
  next(pages: readonly Page[]): Probe | undefined;
  /** For numbered pages: the request for the page that holds the record at this index. */
  holding?(index: number): Probe;
}

const USUAL: Readonly<Record<Role, readonly string[]>> = {
  page: ["page", "_page", "pageNumber", "page_number", "page[number]"],
  offset: ["offset", "skip", "$skip", "start", "_start", "startAt", "page[offset]"],
  size: ["limit", "per_page", "page_size", "pageSize", "_limit", "maxResults", "count"],
  token: ["cursor", "after", "page_token", "pageToken", "start_cursor", "next", "_next", "starting_after", "marker", "offset"],
};
const AFTER_KEY = ["starting_after", "after", "after_id", "since_id"];

const isUrl = (value: unknown): boolean => typeof value === "string" && /^(?:https?:\/\/|\/|\?|[\w.-]+\?)/.test(value);

function injection(slot: Slot, shorthand: string): Written {
  return slot.into === "query" ? { [shorthand]: nameOf(slot) } : { inject: slot };
}

/** The request's own places first, then those that the answer names, then the usual ones. */
export function slotsWithRole(request: ListRequest, signs: Signs, role: Role, likely: readonly string[] = []): Slot[] {
  const links = [signs.link, ...signs.nexts.map(({ value }) => value)].filter(isUrl);
  const linked = links.flatMap((link) => [...(URL.parse(String(link), request.origin)?.searchParams.keys() ?? [])]);
  const named = [...linked, ...signs.leaves.map(({ path }) => path.at(-1) ?? "")].filter((name) => roleOf(name) === role);
  const own = slotsOf(request).filter((slot) => roleOf(nameOf(slot)) === role);
  return distinctSlots([...own, ...slotsFor(request, [...likely, ...named, ...USUAL[role]])]);
}

/** Credentials go to the list's own origin and to no other, so a link that leads elsewhere is not followed. */
function following(request: ListRequest, linkIn: (page: Page) => unknown): Way["next"] {
  return (pages) => {
    const page = pages.at(-1) as Page;
    const link = linkIn(page);
    const address = isEmptyValue(link) ? undefined : addressOf(textOf(link), addressOf(page.url));
    if (address?.origin !== request.origin) return undefined;
    const url = urlOf(address);
    const lacking = request.query.filter(([name]) => isCredentialName(name) && !new URL(url).searchParams.has(name));
    return { ...probeOf(request), url: lacking.length > 0 ? url + (url.includes("?") ? "&" : "?") + encoded(lacking) : url };
  };
}

function byToken(request: ListRequest, slot: Slot, cursor: Written, source: string, tokenIn: (page: Page) => unknown): Way {
  return {
    pagination: { type: "cursor", ...injection(slot, "cursorParam"), cursor },
    description: `${source}, sent as ${nameOf(slot)}`,
    slot,
    next(pages) {
      const token = tokenIn(pages.at(-1) as Page);
      return isEmptyValue(token) ? undefined : probeOf(withValue(request, slot, token));
    },
  };
}

/** `nextPageToken` is likely to be sent as `pageToken`, or under its own name. */
function namesFor(key: string): string[] {
  const bare = key.replace(/^(?:x-)?next[_-]?(.)/i, (_, first: string) => (/^N/.test(key) ? first : first.toLowerCase()));
  return [bare, key];
}

export function linkedWays(request: ListRequest, signs: Signs): Way[] {
  const inBody = signs.nexts.filter(({ value }) => isUrl(value));
  const header = { pagination: { preset: "linkHeader" }, description: "the Link header", next: following(request, nextLink) };
  return [
    ...(signs.link ? [header] : []),
    ...inBody.map(({ path }) => ({
      pagination: byNextUrl(path),
      description: `the URL at ${path.join(".")}`,
      next: following(request, ({ document }) => valueAt(document, path)),
    })),
  ];
}

export function tokenWays(request: ListRequest, signs: Signs): Way[] {
  const slots = (key: string): Slot[] => slotsWithRole(request, signs, "token", namesFor(key));
  const fromBody = (path: Path): Way[] =>
    slots(path.at(-1) ?? "").map((slot) =>
      byToken(request, slot, { from: "body", path }, `the value at ${path.join(".")}`, ({ document }) => valueAt(document, path)),
    );
  const fromHeader = (header: string): Way[] =>
    slots(header).map((slot) =>
      byToken(request, slot, { from: "header", header }, `the header ${header}`, (page) => headerOf(page, header)),
    );
  const tokens = signs.nexts.filter(({ value }) => !isEmptyValue(value) && !isUrl(value));
  return [...tokens.slice(0, 2).flatMap(({ path }) => fromBody(path)), ...signs.nextHeaders.slice(0, 1).flatMap(fromHeader)];
}

export function keyWays(request: ListRequest, key: string): Way[] {
  const cursor = { from: "lastRecord", path: [key] };
  const lastKey = ({ records }: Page): unknown => valueAt(records.at(-1), [key]);
  return slotsFor(request, AFTER_KEY).map((slot) => byToken(request, slot, cursor, `the last record's ${key}`, lastKey));
}

export function byOffset(request: ListRequest, slot: Slot, pageSize: number): Way {
  const holding = (index: number): Probe => probeOf(withValue(request, slot, index));
  return {
    pagination: { type: "offset", ...injection(slot, "offsetParam"), pageSize },
    description: `an offset, sent as ${nameOf(slot)}`,
    slot,
    holding,
    next: (pages) => holding(total(pages, ({ records }) => records.length)),
  };
}

export function byPageNumber(request: ListRequest, slot: Slot, startPage: number, pageSize: number): Way {
  const numbered = (index: number): Probe => probeOf(withValue(request, slot, startPage + index));
  return {
    pagination: { type: "page", ...injection(slot, "pageParam"), startPage },
    description: `a page number from ${startPage}, sent as ${nameOf(slot)}`,
    slot,
    holding: (index) => numbered(Math.floor(index / pageSize)),
    next: (pages) => numbered(pages.length),
  };
}
