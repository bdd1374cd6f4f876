import { PenstockError } from "../../../core/errors.ts";
import { childOf } from "../../../core/paths.ts";
import type { Observer } from "../../source.ts";
import type { OkAnswer } from "../client/types.ts";
import { nextness } from "./names.ts";
import type { Pages } from "./pages.ts";
import { isEmptyValue, signsOf } from "./signs.ts";

/** For a listing that ends at its first page for want of a next one: tells of an answer which says that there is more. */
export function checkOnlyPage({ call, paginator }: Pages, { headers, decoded }: OkAnswer, observer: Observer): void {
  const { document, count } = decoded;
  // A feed's token opens the next run, and the `total` or `pages` of a single record count something else.
  const isListing = call.node.incremental.strategy !== "token" && childOf(document, "id") === undefined;
  if (count === 0 || !isListing) return;
  const { link, flag, nexts, total, more } = signsOf({ headers, document, records: { length: count } }, call.selector.recordPath);
  if (more === undefined) return;
  const says = `The first page says that there is more (${more})`;
  if (paginator.remedy === undefined) {
    observer.log("warn", `${says}, and no other was read. Add pagination.`);
    return;
  }
  const noCursor = `${says}, but it has no cursor where pagination.cursor looks`;
  if (link !== undefined || (flag && flag.value !== flag.last)) {
    throw new PenstockError("source_failed", `${noCursor}. Correct that, and check that the request asks for the cursor.`);
  }
  // A last page often still has a `cursor` or an `after`, so only what is named for the next page counts.
  const namesNext = nexts.some(({ path, value }) => nextness(path) === 2 && !isEmptyValue(value));
  if (namesNext || (total?.count ?? 0) > count) observer.log("warn", `${noCursor}, so no other was read.`);
}
