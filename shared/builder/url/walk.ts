import { valueAt } from "../../core/paths.ts";
import { total } from "../../core/total.ts";
import { type Signs, signsOf } from "../../sources/http/paging/signs.ts";
import type { Written } from "../built.ts";
import type { Probe } from "../prober.ts";
import { isFresh, isSame, isSuccess, type Listing, type Page } from "./listing.ts";
import type { Way } from "./ways.ts";

/** A way of paging that has been seen to work. */
export interface Proof {
  readonly way: Way;
  readonly pagination: Written;
  readonly pages: readonly Page[];
  /** The list was read to its end. */
  readonly isWhole: boolean;
}

/** Three pages prove the paging. More are read while that is cheap, since they make the types surer. */
const MIN_PAGES = 3;
const MAX_PAGES = 20;
const MAX_RECORDS = 10_000;
const MAX_BYTES = 32 * 1024 * 1024;
const PATIENCE_MS = 6000;

export const countOf = (pages: readonly Page[]): number => total(pages, ({ records }) => records.length);

function hasReadEnough(pages: readonly Page[], startedAt: number): boolean {
  const bytes = total(pages, ({ body }) => body.length);
  const isCostly = countOf(pages) >= MAX_RECORDS || bytes > MAX_BYTES || Date.now() - startedAt > PATIENCE_MS;
  return pages.length >= MAX_PAGES || (pages.length >= MIN_PAGES && isCostly);
}

/** A flag such as `truncated` may be about something else, so it counts only if the first page has it raised. */
function stopConditionOf({ flag }: Signs): { path: readonly string[]; equals: boolean } | undefined {
  return flag && flag.value !== flag.last ? { path: flag.path, equals: flag.last } : undefined;
}

/** Follows a way from the first page. It fails if the second page has nothing new, or if a page comes twice. */
export async function walk(listing: Listing, first: Page, way: Way): Promise<Proof | undefined> {
  const stopCondition = stopConditionOf(signsOf(first, listing.recordPath));
  const pages = [first];
  const startedAt = Date.now();
  const proof = (isWhole: boolean, more?: Written): Proof | undefined =>
    countOf(pages) > first.records.length
      ? { way, pagination: { ...way.pagination, stopCondition, ...more }, pages, isWhole }
      : undefined;
  let asked: Probe | undefined;
  for (let last = first; !hasReadEnough(pages, startedAt); pages.push(last)) {
    const next = way.next(pages);
    if (!next || (stopCondition && valueAt(last.document, stopCondition.path) === stopCondition.equals)) return proof(true);
    const isScroll = next.url === asked?.url && next.body === asked.body;
    if (isScroll && last.records.length === 0) return proof(true, { stopOn: "emptyPage" });
    asked = next;
    const isAfterShortPage = last.records.length < first.records.length;
    const page = await listing.read(next);
    const isRepeat = page.records.length > 0 && pages.some((earlier) => isSame(page, earlier));
    if (way.holding && (listing.isPastEnd(page) || (isAfterShortPage && (isRepeat || page.records.length === 0))))
      return proof(true);
    if (way.holding && isRepeat && pages.length > 1 && isSame(page, last)) return proof(true);
    if (!isSuccess(page) || page.document === undefined || isRepeat) return undefined;
    if (pages.length === 1 && way.slot && page.records.length > 0 && !isFresh(page, first)) return undefined;
    last = page;
  }
  const isScroll = !way.holding && way.next(pages)?.url === asked?.url && way.next(pages)?.body === asked?.body;
  return proof(false, isScroll ? { stopOn: "emptyPage" } : undefined);
}
