import type { IncomingHttpHeaders } from "node:http";
import { isRecord, textOf } from "../../../core/exact.ts";
import { linkWithRelation } from "./link-header.ts";
import { isSureTotal, lastPageValue, nextness, type Path, roleOf, squashed } from "./names.ts";

interface Page {
  readonly headers: IncomingHttpHeaders;
  readonly document?: unknown;
  readonly records: { readonly length: number };
}

export interface Leaf {
  readonly path: Path;
  readonly value: unknown;
}

/** What a page says about the pages after it. */
export interface Signs {
  readonly leaves: readonly Leaf[];
  readonly link?: string;
  /** Links and tokens in the body, the likeliest first. On a last page their values are empty. */
  readonly nexts: readonly Leaf[];
  readonly nextHeaders: readonly string[];
  readonly flag?: Leaf & { readonly last: boolean };
  /** It has no path when it is in a header. */
  readonly total?: { readonly path?: Path; readonly count: number };
  /** Why there must be more records, if there must. */
  readonly more?: string;
}

const MAX_DEPTH = 5;
const PAGE_COUNT = /^x?(?:wp)?(?:totalpages?|pagecount|lastpage|pages|numpages|nbpages)$/;

export const isEmptyValue = (value: unknown): boolean => value === undefined || value === null || value === "" || value === false;

export function headerOf({ headers }: Page, name: string): string {
  return [headers[name] ?? []].flat().join(", ");
}

export function nextLink(page: Page): string | undefined {
  return linkWithRelation(headerOf(page, "link"), "next");
}

function leavesOf(value: unknown, path: Path, recordPath?: Path): Leaf[] {
  if (path.length > MAX_DEPTH || path.join() === recordPath?.join()) return [];
  if (Array.isArray(value)) {
    const index = value.findIndex((link) => isRecord(link) && link.rel === "next");
    return index < 0
      ? []
      : leavesOf(value[index], [...path, String(index)], recordPath).map((leaf) => ({ ...leaf, isListed: true }));
  }
  if (!isRecord(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, part]) => leavesOf(part, [...path, key], recordPath));
}

function totalOf(page: Page, leaves: readonly Leaf[]): Signs["total"] {
  const numbers = leaves.flatMap(({ path, value }) => (/^\d+$/.test(textOf(value)) ? { path, count: Number(value) } : []));
  const named = (test: (key: string) => boolean): Signs["total"] => numbers.find(({ path }) => test(path.at(-1) ?? ""));
  const bare = numbers.find(({ path, count }) => /^(?:total|count)$/i.test(path.at(-1) ?? "") && count > page.records.length);
  const header = Object.keys(page.headers).find((name) => isSureTotal(name) || name === "x-total");
  const inHeader = header ? headerOf(page, header) : /^(?!bytes).*\/(\d+)$/.exec(headerOf(page, "content-range"))?.[1];
  const fromHeader = /^\d+$/.test(inHeader ?? "") ? { count: Number(inHeader) } : undefined;
  return named(isSureTotal) ?? bare ?? fromHeader ?? named((key) => /^total$/i.test(key));
}

function reasonForMore(page: Page, { leaves, link, nexts, nextHeaders, flag, total }: Signs): string | undefined {
  if (link) return "its Link header names a next page";
  if (flag?.value === !flag?.last) return `${flag?.path.join(".")} is ${flag?.value}`;
  if (total && total.count > page.records.length) return `it gives a total of ${total.count}`;
  if (flag && !/truncated/i.test(flag.path.join())) return undefined;
  const next = nexts.find(({ value }) => !isEmptyValue(value) && value !== 0);
  if (next && !total) return `${next.path.join(".")} has a value`;
  if (nextHeaders.length > 0 && !total) return `it has the header ${nextHeaders[0]}`;
  const counts = [...leaves, ...Object.entries(page.headers).map(([name, value]) => ({ path: [name], value }))];
  const pages = counts.find(({ path, value }) => PAGE_COUNT.test(squashed(path.at(-1) ?? "")) && Number(value) > 1);
  return pages && `${pages.path.join(".")} is ${Number(pages.value)}`;
}

export function signsOf(page: Page, recordPath?: Path): Signs {
  const leaves = leavesOf(page.document, [], recordPath);
  // Airtable's token is called `offset`.
  const isOffsetToken = ({ path, value }: Leaf): boolean =>
    roleOf(path.at(-1) ?? "") === "offset" && /[a-z]/i.test(textOf(value ?? ""));
  const rank = (leaf: Leaf): number => {
    if ("isListed" in leaf) return /^(?:href|url|uri)$/.test(leaf.path.at(-1) ?? "") ? 2 : 0;
    return typeof leaf.value === "boolean" ? 0 : nextness(leaf.path) || Number(isOffsetToken(leaf));
  };
  const flags = leaves.flatMap((leaf) => {
    const key = leaf.path.at(-1) ?? "";
    const last = key === "next" ? false : lastPageValue(key);
    return last === undefined || typeof leaf.value !== "boolean" ? [] : { ...leaf, last };
  });
  const signs = {
    leaves,
    link: nextLink(page),
    nexts: leaves.filter((leaf) => rank(leaf) > 0).sort((a, b) => rank(b) - rank(a)),
    nextHeaders: Object.keys(page.headers).filter((name) => nextness([name.replace(/^x-(?:ms-)?/, "")]) && headerOf(page, name)),
    flag: flags.find(({ value, last }) => value !== last) ?? flags[0],
    total: totalOf(page, leaves),
  };
  return { ...signs, more: reasonForMore(page, signs) };
}
