import { randomBytes } from "node:crypto";
import { PenstockError } from "../core/errors.ts";
import { type Page, type PageRequest, readPage } from "../core/page.ts";
import type { Key, Store } from "../ports/store.ts";
import type { Principal } from "./principal.ts";

export interface AuditEntry {
  readonly at: string;
  readonly principal: string;
  readonly operation: string;
  /** What changed. It holds names, and never a parameter, a secret or data. */
  readonly change: string;
}

const MAX_CHANGE_LENGTH = 20_000;
const partition = (project: string): string => `${project}#audit`;

/** Orders the entries that this process writes within one millisecond. */
let written = 0;

async function write(store: Store, by: Principal, operation: string, change: string): Promise<Key> {
  const at = new Date().toISOString();
  const sk = `${at}-${(written++).toString(36).padStart(6, "0")}-${randomBytes(4).toString("hex")}`;
  const entry = { at, principal: by.id, operation, change: change.slice(0, MAX_CHANGE_LENGTH) };
  const key = { pk: partition(by.project), sk };
  await store.put<AuditEntry>(key, entry);
  return key;
}

export async function recordChange(store: Store, by: Principal, operation: string, change: string): Promise<void> {
  await write(store, by, operation, change);
}

/**
 * Notes a call before it can change anything, and takes the note back once the call has recorded its own changes or been refused.
 * A crash or a fault between a change and its entry therefore leaves the note.
 */
export async function noted<T>(
  store: Store,
  by: Principal,
  operation: string,
  request: string,
  call: () => Promise<T>,
): Promise<T> {
  const key = await write(store, by, operation, `began ${request}, which was not seen to end and may have taken effect`);
  // The call's own outcome matters more than a note that stays.
  const takeBack = (): Promise<unknown> => store.delete(key).catch(() => undefined);
  const result = await call().catch(async (error: unknown) => {
    if (error instanceof PenstockError) await takeBack();
    throw error;
  });
  await takeBack();
  return result;
}

/** Newest first. */
export function listAudit(store: Store, project: string, request: PageRequest): Promise<Page<AuditEntry>> {
  return readPage(store, partition(project), request, true);
}
