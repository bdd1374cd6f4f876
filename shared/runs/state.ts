import { PenstockError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { deletePrefix, updateItem } from "../core/stored.ts";
import type { Platform } from "../ports/platform.ts";
import type { Key } from "../ports/store.ts";
import { loadSourceType } from "../sources/registry.ts";
import type { DayRange, NodeShape } from "../sources/source.ts";
import { dropRunFiles } from "./end.ts";
import { liveRecords } from "./history.ts";
import { describeNodes } from "./open.ts";
import { readOutcome } from "./outcomes.ts";
import { dropPacked, type Packed, pack, unpack } from "./packed.ts";
import { type RunRecord, refOf } from "./run-record.ts";
import { rootTask } from "./tasks.ts";
import { tracksOf } from "./tracks.ts";
import type { Pinned } from "./types.ts";

interface ConnectionRef {
  readonly project: string;
  readonly connection: string;
}

/** What is remembered of a node. */
export interface Memory {
  readonly state?: Json;
  /** The state that holds once the table has this load, unless a person has changed the state since. */
  readonly promised?: {
    readonly load: string;
    readonly table: string;
    readonly edition: number;
    readonly stateKey: string;
    readonly state?: Json;
  };
  /** The keys that the source's records had. */
  readonly fields?: readonly string[];
  /** The hashed and masked fields that its records have had. */
  readonly hidden?: readonly string[];
  /** The days that have been loaded, by account. */
  readonly days?: readonly (DayRange & { readonly account?: string })[];
}

export interface StoredState {
  readonly table?: string;
  readonly stateKey?: string;
  /** Goes up when a person changes the state, so that a run which was planned before does not undo that. */
  readonly edition: number;
  readonly memory?: Packed<Memory>;
  readonly loadedAt?: string;
  readonly runId?: string;
}

export interface NodeState {
  readonly node: string;
  readonly table?: string;
  readonly state: Json;
  /** When the node was last read whole and committed. */
  readonly loadedAt?: string;
  readonly runId?: string;
  readonly loadedDays: NonNullable<Memory["days"]>;
}

function stateKeyOf({ project, connection }: ConnectionRef, node: string): Key {
  return { pk: `${project}#state#${connection}`, sk: node };
}

function statePrefix({ project, connection }: ConnectionRef): string {
  return `${project}/state/${connection}/`;
}

async function memoryOf(platform: Platform, { project }: ConnectionRef, stored: StoredState | undefined): Promise<Memory> {
  return stored?.memory ? unpack(platform, project, stored.memory) : {};
}

export async function recall(platform: Platform, ref: ConnectionRef, node: string): Promise<Memory> {
  return memoryOf(platform, ref, (await platform.store.get<StoredState>(stateKeyOf(ref, node)))?.value);
}

/** Changes what is remembered of a node, by a conditional write. */
export async function remember(
  platform: Platform,
  ref: ConnectionRef,
  node: string,
  change: (stored: StoredState, memory: Memory) => [StoredState, Memory] | Promise<[StoredState, Memory]>,
): Promise<void> {
  let replaced: StoredState["memory"];
  await updateItem<StoredState>(platform.store, stateKeyOf(ref, node), async (stored) => {
    const [next, memory] = await change(stored ?? { edition: 0 }, await memoryOf(platform, ref, stored));
    replaced = stored?.memory;
    return { ...next, memory: await pack(platform, statePrefix(ref), memory) };
  });
  await dropPacked(platform, replaced);
}

export async function plannedState(
  platform: Platform,
  ref: ConnectionRef,
  { name, stateKey }: NodeShape,
): Promise<{ state?: Json; edition: number; wasReset: boolean }> {
  const stored = (await platform.store.get<StoredState>(stateKeyOf(ref, name)))?.value;
  const { state } = await memoryOf(platform, ref, stored);
  const wasReset = state !== undefined && stored?.stateKey !== stateKey;
  return { state: wasReset ? undefined : state, edition: stored?.edition ?? 0, wasReset };
}

export async function showState(platform: Platform, project: string, connection: string): Promise<NodeState[]> {
  const ref = { project, connection };
  const items = await platform.store.query<StoredState>(stateKeyOf(ref, "").pk);
  return Promise.all(
    items.map(async ({ key, value }): Promise<NodeState> => {
      const { state = null, days = [] } = await memoryOf(platform, ref, value);
      return { node: key.sk, table: value.table, state, loadedAt: value.loadedAt, runId: value.runId, loadedDays: days };
    }),
  );
}

export async function setState(platform: Platform, pinned: Pinned, node: string, given: Json): Promise<void> {
  const shapes = await describeNodes(platform, pinned);
  const shape = shapes.find(({ name }) => name === node);
  if (!shape) {
    throw new PenstockError(
      "not_found",
      `The connection has no node ${node}. Its nodes are: ${shapes.map(({ name }) => name).join(", ")}.`,
    );
  }
  const { checkState } = await loadSourceType(pinned.connector.type, pinned.spec);
  if (!checkState)
    throw new PenstockError("unimplemented", `The state of a ${pinned.connector.type} source can be reset, but not set.`);
  const state = checkState(pinned.spec, node, given);
  await remember(platform, pinned, node, (stored, memory) => [
    { ...stored, table: shape.table?.table, stateKey: shape.stateKey, edition: stored.edition + 1 },
    { ...memory, state },
  ]);
}

async function plannedNodes(platform: Platform, record: RunRecord): Promise<string[]> {
  const root = await readOutcome(platform, refOf(record), rootTask(0).id);
  return root?.agenda?.nodes.map(({ shape }) => shape.name) ?? [];
}

/** The next run reads the node, or every node, from the start. Tables keep their rows. */
export async function resetState(platform: Platform, project: string, connection: string, node?: string): Promise<void> {
  const ref = { project, connection };
  const known = (await platform.store.query(stateKeyOf(ref, "").pk)).map(({ key }) => key.sk);
  // A node's first run may be under way, with no state stored yet.
  const reading = (await liveRecords(platform, project, connection)).map((record) => plannedNodes(platform, record));
  for (const name of node === undefined ? new Set([...known, ...(await Promise.all(reading)).flat()]) : [node]) {
    await remember(platform, ref, name, (stored, memory) => [
      { ...stored, edition: stored.edition + 1 },
      { ...memory, state: undefined },
    ]);
  }
  if (node === undefined) await dropUnfinished(platform, ref);
}

async function dropUnfinished(platform: Platform, ref: ConnectionRef): Promise<void> {
  for (const { key, value, version } of await tracksOf(platform, ref)) {
    if (value.live === undefined && (await platform.store.delete(key, { ifVersion: version }))) {
      await dropRunFiles(platform, ref.project, value.holds);
    }
  }
}

/** Removes a connection's state and unfinished work. Its runs stay in the ledger. */
export async function forgetConnection(platform: Platform, project: string, connection: string): Promise<void> {
  const ref = { project, connection };
  for (const { key } of await platform.store.query(stateKeyOf(ref, "").pk)) await platform.store.delete(key);
  await deletePrefix(platform.objects, statePrefix(ref));
  await dropUnfinished(platform, ref);
}
