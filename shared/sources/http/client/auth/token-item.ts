import { setTimeout as sleep } from "node:timers/promises";
import { updateItem } from "../../../../core/stored.ts";
import type { Item, Key, Store } from "../../../../ports/store.ts";

export interface TokenItem {
  /** The tokens. */
  readonly sealed?: string;
  readonly lease?: { readonly process: string; readonly until: number };
  /** When the first renewal began that was neither refused nor stored. The server may have spent the refresh token on it. */
  readonly unansweredAt?: number;
}

/** The pauses between them add up to about 45 s, which is within the lease. */
const SAVE_ATTEMPTS = 15;
const LONGEST_PAUSE_MS = 5000;

/** Tokens that the store would not take, and the ones that they replace, for as long as this process lives. */
const unsaved = new WeakMap<Store, Map<string, { readonly sealed: string; readonly replaces?: string }>>();

const nameOf = ({ pk, sk }: Key): string => `${pk}#${sk}`;

/** They may hold the only copy of the refresh token, so they are written over any lease, and more than once if need be. */
export async function saveTokens(store: Store, key: Key, sealed: string, replaces: string | undefined): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await store.put<TokenItem>(key, { sealed });
      return;
    } catch (error) {
      if (attempt === SAVE_ATTEMPTS) {
        unsaved.set(store, (unsaved.get(store) ?? new Map()).set(nameOf(key), { sealed, replaces }));
        throw error;
      }
      await sleep(Math.min(LONGEST_PAUSE_MS, 50 * 2 ** attempt));
    }
  }
}

/** Stores first what this process could not, unless another has stored newer tokens since. */
export async function readTokens(store: Store, key: Key): Promise<Item<TokenItem> | undefined> {
  const owed = unsaved.get(store)?.get(nameOf(key));
  if (owed) {
    await updateItem<TokenItem>(store, key, (now) => (now && now.sealed === owed.replaces ? { sealed: owed.sealed } : undefined));
    unsaved.get(store)?.delete(nameOf(key));
  }
  return store.get<TokenItem>(key);
}
