import { PenstockError } from "../../core/errors.ts";
import { canonicalJson, type Json } from "../../core/json.ts";
import { Pause } from "../../core/pause.ts";
import type { Tap } from "../../manifest/tap/schema.ts";
import type { Context, NodeShape, PlanRequest, Reader, Source, SourceSetup, Unit, UnitResult } from "../source.ts";
import { catalogText, discover, type Stream } from "./catalog.ts";
import { pageOf, Sorter, stateText } from "./messages.ts";
import { nodesOf, type StreamNode } from "./nodes.ts";
import { Program } from "./program.ts";
import { readPart, Stash, type Stashed } from "./stash.ts";

/** Starts the tap once for these nodes, which have one state. */
type Start = { readonly nodes: readonly string[]; readonly state?: Json };
/** Lands a node's share of what the tap wrote, from the part `next` on. */
type Land = { readonly stashed: Stashed; readonly next: number; readonly fetchedAt: number; readonly state?: Json };

interface Discovered {
  readonly streams: readonly Stream[];
  readonly nodes: readonly StreamNode[];
}

/** Refuses to add again a stream that seems to come whole each time: the tap's state names others, and never this one. */
function checkBookmarked({ shape, stream, isUnsettled }: StreamNode, streams: readonly Stream[], states: string): void {
  const isNamed = ({ name, entry }: Stream): boolean => [name, entry.tap_stream_id].some((each) => states.includes(String(each)));
  if (!isUnsettled || isNamed(stream) || !streams.some(isNamed)) return;
  throw new PenstockError(
    "failed_precondition",
    `The stream ${stream.name} has no keys, and the tap keeps no state for it, so each run may add the same rows. Give the node ` +
      `${shape.name} uniqueKeys; or isFullRefresh: true if the tap sends it whole; or write: { mode: append } if it sends only new rows.`,
  );
}

const UNIT = "all";
const AT_ONCE = 4;
/** So few records are garbage before the collector has to move them. */
const PAGE_LINES = 200;

/**
 * Each node keeps the tap's whole state as of its own last commit, and nodes whose states are equal share one process. So a run
 * starts the tap once, and a node that is new, was reset or missed a commit is read from where it stands, in another.
 */
export class TapSource implements Source {
  readonly capacity = { inFlight: AT_ONCE };
  readonly #tap: Tap;
  readonly #setup: SourceSetup;
  readonly #program: Program;
  readonly #sampling: Promise<unknown>[] = Array.from({ length: AT_ONCE }, () => Promise.resolve());
  #discovered: Promise<Discovered> | undefined;

  constructor(tap: Tap, setup: SourceSetup) {
    this.#tap = tap;
    this.#setup = setup;
    this.#program = new Program(tap, setup);
  }

  #discover(context: Context): Promise<Discovered> {
    if (!this.#discovered) {
      this.#discovered = discover(this.#program, context).then((streams) => ({
        streams,
        nodes: nodesOf(this.#tap, this.#setup, streams),
      }));
      this.#discovered.catch(() => {
        this.#discovered = undefined;
      });
    }
    return this.#discovered;
  }

  async nodes(context: Context): Promise<NodeShape[]> {
    return (await this.#discover(context)).nodes.map(({ shape }) => shape);
  }

  async plan(name: string, { state, states = { [name]: state }, backfill }: PlanRequest, context: Context): Promise<Unit[]> {
    if (backfill) return [];
    const running = (await this.#discover(context)).nodes.filter(({ shape }) => Object.hasOwn(states, shape.name));
    const stateOf = ({ shape, isAlwaysFull }: StreamNode): Json | undefined => (isAlwaysFull ? undefined : states[shape.name]);
    const own = running.find(({ shape }) => shape.name === name) as StreamNode;
    const given = stateOf(own);
    const text = canonicalJson(given);
    const group = running.filter((node) => canonicalJson(stateOf(node)) === text);
    // The first needs all the others, and they need it: no node is committed unless every process has ended well.
    const needed = own === running[0] ? running.slice(1) : running.slice(0, 1);
    const work: Start = { nodes: group.map(({ shape }) => shape.name), state: given };
    return [
      {
        key: UNIT,
        needs: needed.map(({ shape }) => ({ node: shape.name, key: UNIT })),
        detail: { keepsState: !own.isAlwaysFull },
        ...(own === group[0] && { work }),
        ...(own.replaces(given !== undefined) && { replaces: {} }),
      },
    ];
  }

  async read(_: string, given: Json, reader: Reader): Promise<void> {
    const work = given as Start | Land;
    if ("stashed" in work) return this.#land(work, reader);
    const { streams, nodes } = await this.#discover(reader);
    const chosen = work.nodes.map((name) => {
      const node = nodes.find(({ shape }) => shape.name === name);
      if (node) return node.stream;
      throw new PenstockError("source_failed", `The tap no longer discovers the stream ${name}. Run the connection again.`);
    });
    if (reader.wanted === undefined) return this.#start(work, streams, chosen, reader);
    const turn = (this.#sampling.shift() as Promise<unknown>).then(() => this.#sample(streams, chosen[0] as Stream, reader));
    this.#sampling.push(turn.catch(() => undefined));
    return turn;
  }

  async #start({ nodes, state }: Start, streams: readonly Stream[], chosen: readonly Stream[], reader: Reader): Promise<void> {
    const fetchedAt = Date.now();
    const stash = new Stash(this.#setup.platform.objects, reader.stash as string, nodes.length);
    const places = new Map(chosen.map(({ name }, index) => [name, index]));
    const listed = new Set(streams.map(({ name }) => name));
    const loadsAll = !this.#setup.selection && Object.keys(this.#tap.nodes ?? {}).length === 0;
    const sorter = new Sorter((stream, entry) => {
      const place = stream === undefined ? 0 : places.get(stream);
      if (place !== undefined) stash.add(place, entry);
      else if (loadsAll && !listed.has(stream as string)) {
        const advice = "Add it to the catalog, or list the streams to load under nodes";
        throw new PenstockError(
          "source_failed",
          `The tap wrote records of ${stream}, a stream that it does not discover. ${advice}.`,
        );
      }
    });
    const inputs = { state: stateText(state), catalog: catalogText(streams, chosen) };
    await this.#program.run(inputs, (chunks) => sorter.read(chunks, () => stash.drain()), reader);
    sorter.checkEnd();
    const { nodes: known } = await this.#discover(reader);
    for (const [index, stashed] of (await stash.finish()).entries()) {
      const node = known.find(({ shape }) => shape.name === nodes[index]) as StreamNode;
      if (state !== undefined && stashed.parts > 0) checkBookmarked(node, streams, canonicalJson([state, sorter.state]));
      const work: Land = { stashed, next: 0, fetchedAt, state: sorter.state };
      reader.spawn(work, { node: nodes[index] as string, key: UNIT });
    }
  }

  async #land(work: Land, reader: Reader): Promise<void> {
    for (let part = work.next; part < work.stashed.parts; part++) {
      if (part > work.next && reader.pace.pause.aborted) throw new Pause();
      const entries = await readPart(this.#setup.platform.objects, work.stashed, part);
      reader.checkpoint({ ...work, next: part + 1 });
      const landing: Promise<void>[] = [];
      for (let at = 0; at < entries.length; at += PAGE_LINES)
        landing.push(reader.emit(pageOf(entries.slice(at, at + PAGE_LINES), work.fetchedAt)));
      await Promise.all(landing);
    }
    if (work.state !== undefined) reader.mark("state", work.state);
  }

  /** What the tap wrote is shown even if it then fails. */
  async #sample(streams: readonly Stream[], chosen: Stream, reader: Reader): Promise<void> {
    const entries: string[] = [];
    const records = reader.wanted as number;
    const sorter = new Sorter((stream = chosen.name, entry) => {
      if (stream === chosen.name && entries.length < records) entries.push(entry);
    });
    const start = { catalog: catalogText(streams, [chosen]), enough: { stream: chosen.name, records } };
    try {
      await this.#program.run(start, (chunks) => sorter.read(chunks), reader);
    } finally {
      await reader.emit(pageOf(entries, Date.now()));
    }
  }

  advance(_: string, state: Json | undefined, [result]: readonly UnitResult[]): Json | undefined {
    if (!result?.committed) return state;
    if (!(result.unit.detail as { keepsState: boolean }).keepsState) return undefined;
    return result.marks.state === undefined ? state : (result.marks.state ?? undefined);
  }

  async close(): Promise<void> {}
}
