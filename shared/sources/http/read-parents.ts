import { PenstockError } from "../../core/errors.ts";
import { compileFilters } from "../../records/filter.ts";
import type { Reader } from "../source.ts";
import { pagesOf } from "./paging/pages.ts";
import { memosOf, type Outlet, pour, reread, type Session, scopeOf, spare, spawnRoute } from "./piece.ts";
import { ParentKeys } from "./routers/parent-keys.ts";
import { nextRoute } from "./routers/routers.ts";
import { spanning } from "./strategies/days.ts";
import type { Substream } from "./stream.ts";
import { detailOf, type ParentsWork, type Slice } from "./work.ts";

interface Parents {
  readonly slices: readonly Slice[];
  readonly isPartial: boolean;
}

async function list(session: Session, reader: Reader, router: Substream, work: ParentsWork): Promise<Parents> {
  const stream = session.connector.stream(work.route.node);
  const { incremental } = stream.spec;
  const window = spanning(detailOf(reader.unit).tracks[work.route.track]?.ranges);
  const timezone = "timezone" in incremental ? incremental.timezone : undefined;
  const scope = {
    ...(await scopeOf(session, work.route, reader)),
    dateWindow: window && { start: window.from, end: window.to, timezone },
  };
  const { request, recordPath, pagination } = router.parent;
  const format = stream.spec.recordSelector.responseFormat === "xml" ? "xml" : "json";
  const pages = pagesOf({ node: stream.spec, request, scope, selector: { recordPath, responseFormat: format } }, pagination);
  const memos = { keys: {}, ...memosOf(work) };
  const keys = new ParentKeys(stream, router, undefined, memos.keys);
  const isParent = compileFilters(router.parent.where, session.connector.parameters);
  const outlet: Outlet = {
    take(records): undefined {
      for (const record of records) if (isParent(record)) keys.add(record);
    },
    ...(reader.wanted !== undefined && { hasEnough: () => keys.size > 0 }),
    finish() {},
  };
  const ending = await pour(session.client, reader, work, { pages, outlets: [outlet], memos });
  if (ending.kind === "done") {
    if (keys.failure) throw new PenstockError("source_failed", keys.failure);
    const slices = keys.slices((message) => reader.observer.log("warn", message));
    return { slices, isPartial: ending.isPartial === true || keys.isPartial };
  }
  if (ending.kind !== "splitWindow") return list(session, reader, router, reread(reader, work, ending));
  throw new PenstockError(
    "source_failed",
    `${ending.reason}, and a list of parents cannot be split. Make the parents an incremental node, and name it in parent.node.`,
  );
}

/** Reads the list that a router's own `parent.request` gives, and spawns a route for each key. */
export async function readParents(session: Session, reader: Reader, work: ParentsWork): Promise<void> {
  const { route } = work;
  const router = session.connector.stream(route.node).routers[route.step] as Substream;
  const { slices, isPartial } = await list(session, reader, router, work);
  if (isPartial) spare(reader);
  for (const values of slices) spawnRoute(session.connector, reader, nextRoute(route, values));
}
