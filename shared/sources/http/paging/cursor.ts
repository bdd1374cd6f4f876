import { isUtf8 } from "node:buffer";
import { PenstockError } from "../../../core/errors.ts";
import { isRecord, parseJson, stringifyJson, textOf } from "../../../core/exact.ts";
import { valueAt } from "../../../core/paths.ts";
import type { Pagination } from "../../../manifest/http/manifest.ts";
import type { OkAnswer } from "../client/types.ts";
import { linkWithRelation } from "./link-header.ts";
import { type Cursor, isNoCursor, type Paginator, withPage } from "./paginator.ts";

type Spec = Extract<Pagination, { type: "cursor" }>;

function cursorIn({ decoded, headers }: OkAnswer, source: Spec["cursor"]): unknown {
  if (source.from === "body") return valueAt(decoded.document, source.path);
  if (source.from === "header") {
    // Node gives one character for each byte of a header.
    const bytes = Buffer.from([headers[source.header.toLowerCase()] ?? []].flat().join(", "), "latin1");
    const text = bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
    return source.linkRel ? linkWithRelation(text, source.linkRel) : text;
  }
  if (decoded.count === 0) return undefined;
  const value = valueAt(decoded.last, source.path);
  if (!isNoCursor(value)) return value;
  throw new PenstockError(
    "source_failed",
    `A page's last record has no ${source.path.join(".")}, so the next page cannot be asked for. Check pagination.cursor.path.`,
  );
}

/** A page that says there are more, and has no cursor for them, is not the end. */
function checkNoMore({ decoded }: OkAnswer, { stopCondition }: Spec): void {
  if (stopCondition?.equals !== "false" || textOf(valueAt(decoded.document, stopCondition.path)) !== "true") return;
  throw new PenstockError(
    "source_failed",
    `A page's ${stopCondition.path.join(".")} says that there are more, but it has no cursor. Check pagination.cursor, and that the request asks for it.`,
  );
}

export function byCursor(spec: Spec): Paginator {
  const isLink = spec.inject?.into === "path";
  return {
    first: null,
    scrolls: spec.stopOn === "emptyPage",
    remedy:
      "Check pagination.cursor, and that the API reads cursorParam (or inject). If the last page still carries a cursor, add " +
      "a stopCondition; for a scroll whose token repeats, add stopOn: emptyPage.",
    call(base, place) {
      const cursor = place as Cursor | null;
      return cursor ? withPage(base, spec.inject, parseJson(cursor.json), cursor.base) : base;
    },
    next(_, answer) {
      const found = cursorIn(answer, spec.cursor);
      // A link may be an object with its URL at `href`, as in JSON:API and HAL.
      const value = isLink && isRecord(found) && "href" in found ? found.href : found;
      if (!isNoCursor(value)) return { json: stringifyJson(value), ...(isLink && { base: answer.url }) };
      checkNoMore(answer, spec);
      return undefined;
    },
  };
}
