import { PenstockError } from "../../../core/errors.ts";
import { textOf } from "../../../core/exact.ts";
import { valueAt } from "../../../core/paths.ts";
import type { Pagination } from "../../../manifest/http/manifest.ts";
import type { Call, OkAnswer } from "../client/types.ts";
import type { Paginator, Place } from "./paginator.ts";
import { paginatorOf } from "./paginators.ts";
import type { Sighting, Trail } from "./repeats.ts";

export type Rules = Partial<
  Pick<Extract<Pagination, { type: "page" }>, "stopCondition" | "totalPath" | "stopOn" | "cap" | "pageSize">
>;

/** A paged listing. */
export interface Pages {
  readonly call: Call;
  readonly paginator: Paginator;
  readonly rules: Rules;
  /** The number of records, when it is known before the first page. */
  readonly total?: number;
  /** A record that comes twice would be stored twice, as no key tells the two for one. */
  readonly isKeyless?: boolean;
}

/** An API that gives a new cursor with every page would otherwise be read for ever. */
const MOST_PAGES = 1_000_000;
const MOST_EMPTY_PAGES = 10_000;

/** How far a listing has been read. */
export type Progress = {
  /** The next page. */
  readonly place: Place;
  readonly pages: number;
  readonly rows: number;
  readonly longest: number;
  /** How many of the latest pages had no records. */
  readonly empty?: number;
  /** The last page looked like the end: it was shorter than an earlier one, or went past the total. */
  readonly isWaning?: boolean;
  readonly total?: number;
  /** The total has risen, so pages read side by side might not join up. */
  readonly isGrowing?: boolean;
  /** An answer was ignored or blank, so the listing may not be whole. */
  readonly isPartial?: boolean;
  /** Time ran out after this many rows of the next page. */
  readonly begun?: { readonly rows: number; readonly print?: string };
  readonly trail: Trail;
};

/** What a page turned out to be: how many of its rows count, and the page after it. */
export interface Turn {
  readonly sighting: Sighting;
  readonly rows: number;
  readonly total: number | undefined;
  readonly next: Place | undefined;
}

export function pagesOf(call: Call, pagination: Pagination = { type: "none" }): Pages {
  return { call, paginator: paginatorOf(pagination), rules: pagination.type === "none" ? {} : pagination };
}

export function startOf({ paginator, total }: Pages): Progress {
  return { place: paginator.first, pages: 0, rows: 0, longest: 0, total, trail: {} };
}

export function afterTurn(before: Progress, turn: Turn, { decoded, status }: OkAnswer): Progress {
  const rows = before.rows + turn.rows;
  return {
    place: turn.next ?? null,
    pages: before.pages + 1,
    rows,
    longest: Math.max(before.longest, decoded.count),
    empty: decoded.count === 0 ? (before.empty ?? 0) + 1 : undefined,
    isWaning: decoded.count < before.longest || rows > (turn.total ?? Infinity),
    total: turn.total,
    isGrowing: before.isGrowing || (turn.total ?? 0) > (before.total ?? Infinity),
    isPartial: before.isPartial || (decoded.blank && status !== 204),
    trail: trailAfter(before.trail, turn.sighting, before.pages + 1),
  };
}

/** For a listing that has another page. */
export function checkPages({ pages, empty = 0 }: Progress): void {
  if (pages < MOST_PAGES && empty < MOST_EMPTY_PAGES) return;
  throw new PenstockError(
    "resource_exhausted",
    pages < MOST_PAGES
      ? `The listing goes on after ${MOST_EMPTY_PAGES} empty pages in a row, which is the limit. If an empty page is its end, set stopOn: emptyPage.`
      : `The listing goes on after ${MOST_PAGES} pages, which is the limit. Check where its paging ends, or ask for larger pages.`,
  );
}

function trailAfter({ first, anchor }: Trail, page: Sighting, ordinal: number): Trail {
  const isPowerOfTwo = (ordinal & (ordinal - 1)) === 0;
  return { first: first ?? page, anchor: isPowerOfTwo ? page : anchor, previous: page };
}

export function countAt(document: unknown, path: readonly string[] | undefined): number | undefined {
  const text = path ? textOf(valueAt(document, path)).trim() : "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

/** Whether the page itself says that it is the last. */
export function saysLast({ stopCondition, stopOn, pageSize }: Rules, { decoded }: OkAnswer, longest: number): boolean {
  if (stopOn === "emptyPage" && decoded.count === 0) return true;
  if (stopOn === "shortPage" && decoded.count < (pageSize ?? longest)) return true;
  return stopCondition !== undefined && textOf(valueAt(decoded.document, stopCondition.path)) === stopCondition.equals;
}

export function checkTotal(rows: number, total: number | undefined): void {
  if (total === undefined || rows >= total) return;
  throw new PenstockError(
    "source_failed",
    `The records ended after ${rows}, but the API reported ${total} in all. Check that totalPath counts this request's ` +
      "records. If the API caps its results, narrow the request or set pagination.cap.",
  );
}

export function pathAbsent({ selector }: Call, answer: OkAnswer): PenstockError {
  const { keysThere } = answer.decoded;
  const there = keysThere.length > 0 ? `The keys there are: ${keysThere.slice(0, 30).join(", ")}. ` : "";
  return new PenstockError(
    "source_failed",
    `The answer has no ${selector.recordPath.join(".")}. ${there}Correct recordPath, or set allowMissing: true if such an ` +
      `answer means no rows. ${answer.describe()}`,
  );
}
