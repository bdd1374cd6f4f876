import { PenstockError } from "../../core/errors.ts";
import { type Reader, Restart } from "../source.ts";
import { outletsOf } from "./outlets/outlets.ts";
import { Site } from "./outlets/site.ts";
import { type Pages, pagesOf } from "./paging/pages.ts";
import type { Ending, Setback } from "./paging/walk.ts";
import { memosOf, pour, reread, rewind, type Session, scopeOf, spawnRoute } from "./piece.ts";
import { downloadOf, submit } from "./report.ts";
import { partitionOf } from "./routers/routers.ts";
import { markAt, type Position, type Span } from "./strategies/strategy.ts";
import type { Stream } from "./stream.ts";
import { asJson, type Detail, detailOf, OWN_TRACK, type RecordsWork, type Route, trackBelow } from "./work.ts";

function spawnSpans(reader: Reader, { route, isAfresh }: RecordsWork, spans: readonly Span[]): void {
  for (const span of spans) reader.spawn(asJson({ kind: "records", route, isAfresh, span }));
}

function positionOf(reader: Reader, { track }: Route): Position {
  return detailOf(reader.unit).tracks[track] as Position;
}

function hasToken({ connector }: Session, reader: Reader, { route, isAfresh }: RecordsWork): boolean {
  const partition = partitionOf(connector.stream(route.node), route.slice);
  return !isAfresh && markAt({ position: positionOf(reader, route), partition }).token !== undefined;
}

/** The listing comes after the feed has given its token, so that what changes while it is read is in the next run. */
function spawnBootstrap({ connector }: Session, reader: Reader, { name, routers }: Stream, route: Route): void {
  const unknown = routers.findIndex(({ partitionField }) => !Object.hasOwn(route.slice, partitionField));
  const step = unknown < 0 ? routers.length : unknown;
  spawnRoute(connector, reader, { ...route, node: name, track: trackBelow(route.track, name), step, tree: undefined });
}

function split({ reader, work, widest }: Site, { reason }: Setback): RecordsWork {
  const [span, other] = widest?.halves?.() ?? [];
  const { route, isAfresh, later = [] } = work;
  if (span && other) {
    const half: RecordsWork = { kind: "records", route, isAfresh, span, later: [other, ...later] };
    rewind(reader, half);
    return half;
  }
  const { from, to } = work.span ?? {};
  const why =
    (from ?? to) ? `the window from ${from ?? "the start"} to ${to ?? "now"} cannot be halved` : "there is no window to halve";
  throw new PenstockError(
    "source_failed",
    `${reason}, and ${why}. Narrow the request with a partitionRouter, or send both a start and an end with incremental.`,
  );
}

function resync(session: Session, owner: Stream, reader: Reader, work: RecordsWork, setback: Setback): RecordsWork {
  if (work.route.track === OWN_TRACK && owner.mirrorsFeed && hasToken(session, reader, work)) {
    const detail = detailOf(reader.unit);
    const tracks = { ...detail.tracks, [OWN_TRACK]: { ...positionOf(reader, work.route), marks: {} } };
    throw new Restart(setback.reason, {
      detail: { ...detail, tracks } satisfies Detail,
      replaces: { account: reader.unit.account },
    });
  }
  return reread(reader, { ...work, report: undefined, isAfresh: true }, setback);
}

/** Gives `undefined` when a report has been ordered, and the rest is up to its poll. */
async function attempt(session: Session, owner: Stream, site: Site): Promise<Ending | undefined> {
  const { client } = session;
  const { reader, work, memos } = site;
  const { spec } = site.stream;
  const outlets = await outletsOf(site, owner);
  const scope = await scopeOf(session, work.route, reader);
  const plainCall = { node: spec, request: spec.request, scope, selector: spec.recordSelector };
  const call = site.widest?.narrow(plainCall, work.isAfresh === true) ?? plainCall;
  site.scope = call.scope;
  const isKeyless = owner.spec.uniqueKeys.length === 0 || owner.mode === "append";
  const read = (pages: Pages | Ending): Promise<Ending> =>
    pour(client, reader, work, { pages: "kind" in pages ? pages : { ...pages, isKeyless }, outlets, memos });
  if (!spec.retriever) return read(pagesOf(call, spec.pagination));
  const pages = work.report
    ? downloadOf(spec.retriever, call, work.report)
    : await submit(client, reader, spec.retriever, call, work);
  return pages && read(pages);
}

/** Reads one partition of a node, or of another node that it needs. */
export async function readRecords(session: Session, owner: Stream, reader: Reader, given: RecordsWork): Promise<void> {
  const ranges = given.span ? undefined : positionOf(reader, given.route).ranges;
  if (ranges && ranges.length !== 1) return spawnSpans(reader, given, ranges);
  let work = ranges ? { ...given, span: ranges[0] } : given;
  for (;;) {
    const site = new Site(session.connector, reader, work, memosOf(work));
    const ending = await attempt(session, owner, site);
    if (!ending) return;
    if (ending.kind === "done") break;
    if (ending.kind === "again") work = reread(reader, work, ending);
    else work = ending.kind === "resync" ? resync(session, owner, reader, work, ending) : split(site, ending);
  }
  spawnSpans(reader, work, work.later ?? []);
  const { bootstrap } = session.connector.stream(work.route.node);
  if (bootstrap && !hasToken(session, reader, work)) spawnBootstrap(session, reader, bootstrap, work.route);
}
