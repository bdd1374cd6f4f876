import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, PenstockError } from "../../core/errors.ts";
import { stamped } from "../../core/stored.ts";
import type { Platform, Policy } from "../../ports/platform.ts";
import { StoreCatalog } from "./catalog.ts";
import { Sqlite } from "./database.ts";
import { FileObjects } from "./objects.ts";
import { LockPresence } from "./presence.ts";
import { type Handler, SqliteQueue, type WorkOptions } from "./queue.ts";
import { type Fire, TimerSchedules } from "./schedules.ts";
import { EncryptedSecrets } from "./secrets.ts";
import { SqliteStore } from "./store.ts";

export interface LocalPlatform extends Platform {
  readonly schedules: TimerSchedules;
  /** Works the queue until the signal is aborted. */
  work(handle: Handler, options: WorkOptions): Promise<void>;
  /** Fires schedules until the signal is aborted. */
  fireSchedules(fire: Fire, signal: AbortSignal): Promise<void>;
  close(): void;
}

function openHome(home: string): Sqlite {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    return new Sqlite(join(home, "penstock.db"));
  } catch (cause) {
    const message = `The home folder ${home} cannot be opened: ${messageOf(cause)}. PENSTOCK_HOME names the folder.`;
    throw new PenstockError("failed_precondition", message, { cause });
  }
}

/** Everything lives under one folder, which several processes may use at once. */
export function openLocalPlatform(folder: string, policy: Policy): LocalPlatform {
  const home = resolve(folder);
  const sqlite = openHome(home);
  const items = new SqliteStore(sqlite);
  const store = stamped(items);
  const presence = new LockPresence(join(home, "processes"));
  const queue = new SqliteQueue(sqlite, presence);
  const schedules = new TimerSchedules(store);
  return {
    store,
    queue,
    waits: queue,
    objects: new FileObjects(join(home, "objects"), presence.scratch),
    secrets: new EncryptedSecrets(store, join(home, "secrets.key")),
    catalog: new StoreCatalog(store),
    schedules,
    taps: {
      longestMs: Number.POSITIVE_INFINITY,
      run: async (...given) => (await import("./taps.ts")).runLocalTap(home, presence.scratch, ...given),
    },
    presence,
    policy,
    scratch: presence.scratch,
    async work(handle, options) {
      items.dropExpired();
      await presence.clearGone();
      await queue.work(handle, options);
    },
    fireSchedules: (fire, signal) => schedules.keepFiring(fire, signal),
    close() {
      presence.close();
      sqlite.close();
    },
  };
}
