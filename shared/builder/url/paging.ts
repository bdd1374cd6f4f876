import { PenstockError } from "../../core/errors.ts";
import { valueAt } from "../../core/paths.ts";
import { isEmptyValue, type Signs, signsOf } from "../../sources/http/paging/signs.ts";
import type { Note, Written } from "../built.ts";
import { failWhenMore } from "../written-paging.ts";
import { isFresh, isSame, isSuccess, type Listing, type Page } from "./listing.ts";
import { type ListRequest, nameOf, probeOf, type Slot, valueIn, withValue } from "./request.ts";
import { countOf, type Proof, walk } from "./walk.ts";
import { byOffset, byPageNumber, keyWays, linkedWays, slotsWithRole, tokenWays, type Way } from "./ways.ts";

export interface Paging {
  /** The node's `pagination` and `errorHandler`. */
  readonly keys: Written;
  /** The place that the engine fills. */
  readonly slot?: Slot;
  readonly pages: readonly Page[];
  readonly isWhole: boolean;
  readonly notes: readonly Note[];
}

const found = (text: string): Note => ({ kind: "found", text });
const open = (text: string): Note => ({ kind: "open", text });
const looksLikeLimit = (count: number): boolean => count % 10 === 0 || count % 25 === 0 || count === 15;

function unproven(why: string): PenstockError {
  return new PenstockError(
    "failed_precondition",
    `${why}. No manifest is given, since it would load only part of the list. Put the paging parameter of the API's ` +
      "documentation in the URL, as in ?page=1, or write the pagination by hand: see docs/recipes.md.",
  );
}

/** Finds how one list is paged, by trying each way against the source. */
class Search {
  readonly listing: Listing;
  readonly request: ListRequest;
  readonly first: Page;
  readonly signs: Signs;

  constructor(listing: Listing, request: ListRequest, first: Page) {
    this.listing = listing;
    this.request = request;
    this.first = first;
    this.signs = signsOf(first, listing.recordPath);
  }

  read(slot: Slot, value: unknown): Promise<Page> {
    return this.listing.read(probeOf(withValue(this.request, slot, value)));
  }

  async firstThatWorks(ways: readonly Way[]): Promise<Proof | undefined> {
    for (const way of ways) {
      const proof = await walk(this.listing, this.first, way);
      if (proof) return proof;
    }
    return undefined;
  }

  /** What a number in this place means. Its name is only a hint: some APIs call a page number `offset`. */
  async numbered(slot: Slot): Promise<Way | undefined> {
    const { first, request, listing } = this;
    const size = first.records.length;
    const isBeyond = (page: Page): boolean => listing.isPastEnd(page) || isFresh(page, first);
    const two = await this.read(slot, 2);
    if (isSame(two, first) || !(isSuccess(two) || listing.isPastEnd(two))) return undefined;
    const one = await this.read(slot, 1);
    const isShifted = (page: Page): boolean => size > 1 && page.ids[0] === first.ids[1];
    if (isSame(one, first)) return isBeyond(two) && !isShifted(two) ? byPageNumber(request, slot, 1, size) : undefined;
    if (!isSame(await this.read(slot, 0), first)) return undefined;
    if (isShifted(one)) return byOffset(request, slot, size);
    return isBeyond(one) ? byPageNumber(request, slot, 0, size) : undefined;
  }

  /** Some APIs take only offsets that are a whole number of pages. */
  async alignedOffset(slot: Slot): Promise<Way | undefined> {
    const size = this.first.records.length;
    const isOffset = isFresh(await this.read(slot, size), this.first) && !isFresh(await this.read(slot, 1), this.first);
    return isOffset && isSame(await this.read(slot, 0), this.first) ? byOffset(this.request, slot, size) : undefined;
  }

  /** A way that the source obeys but that gives no second page is a proof too, unless the source says that there is one. */
  async byNumber(): Promise<Proof | undefined> {
    const [pages, offsets] = [slotsWithRole(this.request, this.signs, "page"), slotsWithRole(this.request, this.signs, "offset")];
    const isOwn = (slot: Slot): number => Number(valueIn(this.request, slot) !== undefined);
    const slots = [...pages.slice(0, 1), ...offsets, ...pages.slice(1)].sort((a, b) => isOwn(b) - isOwn(a));
    for (const slot of slots) {
      const way =
        (await this.numbered(slot)) ?? (offsets.includes(slot) && this.signs.more ? await this.alignedOffset(slot) : undefined);
      if (!way) continue;
      const proof = await walk(this.listing, this.first, way);
      if (proof) return proof;
      const second = way.next([this.first]);
      if (second && !this.signs.more && this.listing.isPastEnd(await this.listing.read(second))) {
        return { way, pagination: way.pagination, pages: [this.first], isWhole: true };
      }
    }
    return undefined;
  }

  /** A list that fits one page today shows its links and tokens only when the page is made smaller. */
  async withSmallerPages(): Promise<Proof | undefined> {
    const size = Math.ceil(this.first.records.length / 2);
    for (const slot of slotsWithRole(this.request, this.signs, "size")) {
      const page = await this.read(slot, size);
      if (page.records.length !== size || size === this.first.records.length) continue;
      const [request, signs] = [withValue(this.request, slot, size), signsOf(page, this.listing.recordPath)];
      const smaller = new Search(this.listing, request, page);
      return smaller.firstThatWorks([...linkedWays(request, signs), ...tokenWays(request, signs), ...smaller.byKey()]);
    }
    return undefined;
  }

  byKey(): Way[] {
    const { key } = this.listing;
    const numbers = this.first.ids.map(Number);
    const steps = new Set(numbers.slice(1).map((number, index) => Math.sign(number - (numbers[index] ?? 0))));
    // In a list that is not in the order of its numbers, asking for those after one would skip some.
    return key && !(steps.has(1) && steps.has(-1)) ? keyWays(this.request, key) : [];
  }

  /** Why there must be more, if asking for a larger page gives more. */
  async moreInLargerPage(): Promise<string | undefined> {
    const count = this.first.records.length;
    for (const slot of slotsWithRole(this.request, this.signs, "size")) {
      if ((await this.read(slot, count + 1)).records.length > count) return `a larger ${nameOf(slot)} gives more`;
    }
    return undefined;
  }

  async proof(): Promise<Proof | undefined> {
    const { request, signs } = this;
    const isDormant = !signs.more && (signs.nexts.length > 0 || signs.flag !== undefined);
    const [numbers, tokens] = [signs.nexts.some(({ value }) => value === 2), tokenWays(request, signs)];
    return (
      (await this.firstThatWorks([...linkedWays(request, signs), ...(numbers ? [] : tokens)])) ??
      (isDormant ? await this.withSmallerPages() : undefined) ??
      (await this.byNumber()) ??
      (await this.firstThatWorks([...(numbers ? tokens : []), ...this.byKey()]))
    );
  }

  /** Numbered pages end at the total, so one that is too low would lose rows. It is used only if the list really ends there. */
  async isTrueTotal({ way, pages, isWhole }: Proof, count: number): Promise<boolean> {
    if (isWhole || count < countOf(pages)) return count === countOf(pages);
    if (!way.holding) return true;
    const beyond = await this.listing.read(way.holding(count + this.first.records.length - 1));
    return beyond.records.length === 0 || isSame(beyond, await this.listing.read(way.holding(count - 1)));
  }

  async paged(proof: Proof): Promise<Paging> {
    const { way, pages, isWhole } = proof;
    const count = countOf(pages);
    const { total } = signsOf(pages.findLast(({ records }) => records.length > 0) ?? this.first, this.listing.recordPath);
    if (total && isWhole && count < total.count) {
      throw unproven(`The API gives a total of ${total.count}, but paging by ${way.description} ended after ${count} records`);
    }
    const totalPath = total?.path && (await this.isTrueTotal(proof, total.count)) ? total.path : undefined;
    const read = `${pages.length} pages gave ${count} records${isWhole ? ", the whole list" : ", and there are more"}`;
    const evidence = pages.length > 1 ? read : "the list fits one page today, and the page after it is empty";
    const notes = [found(`It is paged by ${way.description}: ${evidence}.`)];
    if (!isWhole && !totalPath)
      notes.push(open("The last page was not seen. After a run, compare its rows with the source's own count."));
    return { keys: { pagination: { ...proof.pagination, totalPath } }, slot: way.slot, pages, isWhole, notes };
  }

  async onePage(): Promise<Paging> {
    const { first, signs } = this;
    const count = first.records.length;
    const sizes = slotsWithRole(this.request, signs, "size").map((slot) => Number(valueIn(this.request, slot)));
    const isSuspect = signs.total?.count !== count && (looksLikeLimit(count) || sizes.includes(count));
    const more = signs.more ?? (signs.total?.count === count ? undefined : await this.moreInLargerPage());
    if (more)
      throw unproven(
        `There are more than the ${count} records of the first page (${more}), but no known way of paging reached them`,
      );
    const paging = { pages: [first], isWhole: true };
    const isOData = valueAt(first.document, ["@odata.context"]) !== undefined;
    if (isOData)
      return { ...paging, keys: { pagination: { preset: "odata" } }, notes: [found("It is OData, and fits one page today.")] };
    const guard = signs.nexts[0]?.value === 0 ? signs.flag : (signs.flag ?? signs.nexts[0]);
    const totalPath = signs.total?.count === count ? signs.total.path : undefined;
    const keys = {
      pagination: signs.total && { preset: "linkHeader", totalPath },
      errorHandler: guard && failWhenMore(guard.path, signs.flag?.last),
    };
    if (guard || totalPath) {
      return {
        ...paging,
        keys,
        notes: [
          open("The list fits one page today, so its paging is unknown. A run fails once the API says that there is more."),
        ],
      };
    }
    const text = `No paging was found: the answer has ${count} records, and no usual paging parameter gave any others.`;
    const doubt = " Such a round number may be a limit: look it up in the API's documentation.";
    return { ...paging, keys, notes: [isSuspect ? open(text + doubt) : found(text)] };
  }
}

/** An answer that is no list is one row, unless it is a page of something that is not understood. */
export function asOneRow(first: Page): Paging {
  const { link, nexts, flag } = signsOf(first);
  if (link || (flag && flag.value !== flag.last) || nexts.some(({ value }) => !isEmptyValue(value))) {
    throw unproven("The answer points to a next page, but holds no list of objects");
  }
  return { keys: {}, pages: [first], isWhole: true, notes: [] };
}

export async function findPaging(listing: Listing, request: ListRequest, first: Page): Promise<Paging> {
  const search = new Search(listing, request, first);
  const proof = await search.proof();
  return proof ? search.paged(proof) : search.onePage();
}
