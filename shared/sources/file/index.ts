import { PenstockError } from "../../core/errors.ts";
import { Pause } from "../../core/pause.ts";
import type { FileSpec } from "../../manifest/file/spec.ts";
import type { Discovering } from "../discovery.ts";
import type { Reader, SourceSetup, SourceType } from "../source.ts";
import { type Location, locationWith, openLocation } from "./location.ts";
import { type Node, nodeOf } from "./node.ts";
import { filesOf, planFiles } from "./plan.ts";
import { readFile, type Work } from "./read.ts";
import { advance, checkState, type State, supersededBy } from "./state.ts";

/** How many files one process reads at once, which bounds its memory and its disk. */
const FILES_AT_ONCE = 8;
/** A bucket takes several workers; a server is spared them. */
const IN_FLIGHT = { local: 32, sftp: 32, s3: 256 };

/** Lets so many calls be under way, and has the others wait in order. */
function turns(count: number): (reader: Reader, work: () => Promise<void>) => Promise<void> {
  const waiting: (() => void)[] = [];
  let free = count;
  return async ({ pace }, work) => {
    const waits = free === 0;
    if (waits) await new Promise<void>((resolve) => waiting.push(resolve));
    else free--;
    try {
      if (waits && pace.pause.aborted) throw new Pause();
      await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}

function open(setup: SourceSetup): Discovering {
  const spec = setup.spec as FileSpec;
  const { scratch } = setup.platform;
  const place = locationWith(spec.location, setup.parameters);
  const chosen = Object.keys(spec.nodes).filter((name) => !setup.selection || Object.hasOwn(setup.selection, name));
  const nodes = new Map<string, Node>();
  const inTurn = turns(FILES_AT_ONCE);
  let opened: Promise<Location> | undefined;

  function location(): Promise<Location> {
    opened ??= openLocation(place, setup).catch((error: unknown) => {
      opened = undefined;
      throw error;
    });
    return opened;
  }

  function node(name: string): Node {
    const found = nodes.get(name) ?? nodeOf(name, place, setup);
    nodes.set(name, found);
    return found;
  }

  return {
    capacity: { inFlight: IN_FLIGHT[place.type] },
    nodes: async () => chosen.map((name) => node(name).shape),
    async resources() {
      const { label, list } = await location();
      const resources = [];
      for (const name of chosen) {
        const { shape, glob } = node(name);
        let files = 0;
        for await (const _ of list(glob)) files++;
        const metadata = { table: shape.table?.table ?? name, location: label, glob: glob.pattern, files: String(files) };
        resources.push({ name, primaryKey: shape.records.keys, metadata });
      }
      return resources;
    },
    plan: async (name, { state, backfill }) =>
      backfill ? [] : planFiles(await location(), node(name), state as State | undefined, scratch),
    async read(nodeName, given, reader) {
      const work = given as Work;
      const job = { location: await location(), node: node(nodeName), work, reader, scratch };
      const { name } = work;
      if (name !== undefined) return inTurn(reader, () => readFile({ ...job, name }));
      for (const file of await filesOf(job.location, job.node, true)) reader.spawn({ ...work, name: file.name });
    },
    superseded: supersededBy,
    advance: (name, state, results) => advance(node(name), state as State | undefined, results),
    close: async () => (await opened?.catch(() => undefined))?.close(),
  };
}

export const sourceType: SourceType = {
  open,
  origins(spec, parameters) {
    const place = locationWith((spec as FileSpec).location, parameters);
    if (place.type === "local") return ["file://"];
    // Whoever can set the fingerprint can choose who is trusted with the password.
    if (place.type === "sftp") return [`sftp://${place.host.toLowerCase()}:${place.port} (${place.hostFingerprint})`];
    if (!place.endpoint) return ["https://s3.amazonaws.com"];
    const origin = URL.parse(place.endpoint)?.origin;
    if (origin) return [origin];
    throw new PenstockError("invalid_argument", "location.endpoint must be a URL that starts with https://.");
  },
  checkState: (_spec, _node, state) => checkState(state),
};
