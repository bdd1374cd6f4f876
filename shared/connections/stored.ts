import { PenstockError } from "../core/errors.ts";
import type { PageRequest } from "../core/page.ts";
import type { ConnectionSpec } from "../manifest/documents.ts";
import type { Key, Store } from "../ports/store.ts";
import type { Parameters } from "../sources/source.ts";

/** A connection's spec, once its parameters are typed and its secrets are references. */
export type Settings = Omit<ConnectionSpec, "parameters"> & { readonly parameters: Parameters };

/** What a connector's document passes on to the connection of its own name. */
export type Inherited = { readonly scopes: readonly string[] } & Pick<ConnectionSpec, "schedule" | "timezone" | "window">;

/** What decides who reaches a name's data. It outlives the connection. */
export interface Guarded {
  readonly name: string;
  readonly scopes: readonly string[];
  /** Who set it up, until somebody else changes its scopes. */
  readonly owner?: string;
  /** Runs before this were another connection's, whose name this one took. */
  readonly since: string;
}

export interface StoredConnection extends Guarded {
  readonly spec: Settings;
  readonly revision: number;
  readonly updatedAt: string;
  /** Set on the connection that its connector's document made: what that document last said. */
  readonly inherited?: Inherited;
  /** The webhook's whole URL, of which `spec` has only the origin, and its signing key. */
  readonly sealedWebhook?: string;
  /** The scheduler may hold a schedule for it. */
  readonly everScheduled?: boolean;
  /** It is gone for users, and what it kept is being removed. */
  readonly deleting?: boolean;
}

export const connectionsPartition = (project: string): string => `${project}#connections`;
export const connectionKey = (project: string, name: string): Key => ({ pk: connectionsPartition(project), sk: name });
/** Where a deleted connection leaves its `Guarded`. */
const remainsPartition = (project: string): string => `${project}#deleted-connections`;
export const remainsKey = (project: string, name: string): Key => ({ pk: remainsPartition(project), sk: name });

export function noConnection(name: string): PenstockError {
  return new PenstockError("not_found", `The project has no connection named ${name}. See: penstock connection list`);
}

export async function findConnection(store: Store, project: string, name: string): Promise<StoredConnection | undefined> {
  const connection = (await store.get<StoredConnection>(connectionKey(project, name)))?.value;
  return connection?.deleting ? undefined : connection;
}

export async function getConnection(store: Store, project: string, name: string): Promise<StoredConnection> {
  const connection = await findConnection(store, project, name);
  if (!connection) throw noConnection(name);
  return connection;
}

export async function findGuarded(store: Store, project: string, name: string): Promise<Guarded | undefined> {
  return ((await store.get<Guarded>(connectionKey(project, name))) ?? (await store.get<Guarded>(remainsKey(project, name))))
    ?.value;
}

export function usesConnector({ spec }: StoredConnection, connector: string): boolean {
  return spec.connector.toLowerCase() === connector.toLowerCase();
}

/** The names under which there may be data, in order: those of connections, deleted ones too. */
export async function dataNames(store: Store, project: string, request: PageRequest): Promise<string[]> {
  const partitions = [connectionsPartition(project), remainsPartition(project)];
  const items = (await Promise.all(partitions.map((pk) => store.query(pk, request)))).flat();
  return [...new Set(items.map(({ key }) => key.sk))].sort().slice(0, request.limit);
}
