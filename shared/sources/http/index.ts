import type { Json } from "../../core/json.ts";
import type { HttpManifest } from "../../manifest/http/manifest.ts";
import type { Reader, Source, SourceSetup, SourceType } from "../source.ts";
import { accountsOf } from "./accounts.ts";
import { checkState } from "./check-state.ts";
import { createClient } from "./client/client.ts";
import { httpOrigins } from "./client/origins.ts";
import { Connector } from "./connector.ts";
import { takeNote } from "./outlets/children.ts";
import { type Session, spawnRoute } from "./piece.ts";
import { Planner } from "./plan.ts";
import { readParents } from "./read-parents.ts";
import { readRecords } from "./read-records.ts";
import { poll } from "./report.ts";
import { expand } from "./routers/routers.ts";
import { SharedLists } from "./routers/shared-lists.ts";
import { Shapes } from "./shapes.ts";
import { advance } from "./state.ts";
import type { Stream } from "./stream.ts";
import { asJson, detailOf, OWN_TRACK, type RecordsWork, routeOf, trackBelow, type Work } from "./work.ts";

async function read(session: Session, stream: Stream, work: Work, reader: Reader): Promise<void> {
  if (work.kind === "note") return takeNote(reader, work);
  const { connector, lists } = session;
  if (work.kind === "records") return lists.read(connector, work, reader, (into) => readRecords(session, stream, into, work));
  if (work.kind === "parents") return lists.read(connector, work, reader, (into) => readParents(session, into, work));
  const { readsDeletes, isSilent, isSweep } = detailOf(reader.unit);
  const deletes = readsDeletes && !isSilent ? stream.deletesFrom?.name : undefined;
  const changes = isSweep ? undefined : stream.changesFrom?.name;
  const route = changes ? routeOf(changes, trackBelow(OWN_TRACK, changes)) : routeOf(stream.name);
  const [first, second] = expand(connector, route);
  if (first && !second && !deletes) return read(session, stream, first, reader);
  spawnRoute(connector, reader, route);
  if (deletes) spawnRoute(connector, reader, routeOf(deletes, trackBelow(OWN_TRACK, deletes), "deletes"));
}

function open(setup: SourceSetup): Source {
  const manifest = setup.spec as HttpManifest;
  const connector = new Connector(manifest, setup.parameters, setup.selection);
  const client = createClient(setup, manifest);
  const session = { connector, client, shapes: new Shapes(connector, client, setup.redactor), lists: new SharedLists() };
  return {
    get capacity() {
      return client.capacity;
    },
    nodes: (context) => Promise.all(connector.running.map((stream) => session.shapes.node(stream, context))),
    async plan(node, request, context) {
      const stream = connector.stream(node);
      const needsAccounts = connector.running.some(({ usesAccount }) => usesAccount);
      const planner = new Planner(connector, needsAccounts ? await accountsOf(connector) : [], request);
      const { failureFor } = await session.shapes.describe(stream, context);
      return planner
        .units(stream, request.state, (message) => context.observer.log("warn", message))
        .map((unit) => {
          const failure = failureFor(unit.account);
          return failure ? { ...unit, work: asJson({ kind: "note", failure }) } : unit;
        });
    },
    read: (node, work, reader) => read(session, connector.stream(node), work as Work, reader),
    poll(_, given, attempt, context) {
      const work = given as RecordsWork;
      return poll(client, context, connector.stream(work.route.node).spec, work, attempt);
    },
    advance: (node, state, results) => advance(connector.stream(node), state, results),
    close: () => client.close(),
  };
}

export const sourceType: SourceType = {
  open,
  origins: (spec, parameters) => httpOrigins(spec as HttpManifest, parameters),
  checkState: (spec, node, state): Json => checkState(new Connector(spec as HttpManifest, {}).stream(node), state),
};
