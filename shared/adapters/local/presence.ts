import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import type { Presence } from "../../ports/platform.ts";
import { isBusy } from "./database.ts";

/** A folder younger than this may belong to a process that has not taken its lock yet. */
const SETTLED_MS = 10_000;

/**
 * Each process has a folder, and holds a lock on a file in it. The system lets go of the lock when the process dies, which tells
 * more than a process id could: ids are used again, and repeat across containers that share a home.
 */
export class LockPresence implements Presence {
  readonly id: string = randomUUID();
  readonly scratch: string;
  readonly #root: string;
  readonly #lock: Database.Database;

  constructor(root: string) {
    this.#root = root;
    this.scratch = join(root, this.id, "scratch");
    mkdirSync(this.scratch, { recursive: true });
    this.#lock = new Database(join(root, this.id, "lock"));
    this.#lock.exec("pragma journal_mode = off; begin exclusive");
  }

  /** It only reads, so that two who ask at once do not take each other for the one that they ask about. */
  async isGone(id: string): Promise<boolean> {
    if (id === this.id) return false;
    const path = join(this.#root, id, "lock");
    let lock: Database.Database | undefined;
    try {
      if (!existsSync(path)) return true;
      lock = new Database(path);
      lock.exec("pragma busy_timeout = 0; pragma schema_version");
      return true;
    } catch (error) {
      if (!existsSync(path)) return true;
      if (isBusy(error)) return false;
      throw error;
    } finally {
      lock?.close();
    }
  }

  /** Removes the temporary files of processes that were killed. */
  async clearGone(): Promise<void> {
    for (const id of readdirSync(this.#root)) {
      const madeAt = statSync(join(this.#root, id), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - madeAt > SETTLED_MS && (await this.isGone(id))) this.#remove(id);
    }
  }

  #remove(id: string): void {
    try {
      rmSync(join(this.#root, id), { recursive: true, force: true });
    } catch {
      // Another process is looking at the folder. What is left goes when the next one starts.
    }
  }

  close(): void {
    this.#lock.close();
    this.#remove(this.id);
  }
}
