import { transcode } from "node:buffer";
import { randomUUID } from "node:crypto";
import { PenstockError } from "../../core/errors.ts";
import { checkFormat, FORMAT } from "../../core/stored.ts";
import type { Objects } from "../../ports/objects.ts";

const HELD_CHARACTERS = 4 * 2 ** 20;

interface Pile {
  entries: string[];
  parts: number;
}

/** Where one node's lines wait, in order, until the tap has ended well. */
export type Stashed = { readonly prefix: string; readonly parts: number };

/** Writes a tap's lines to objects, node by node, and holds only a few megabytes of them at a time. */
export class Stash {
  readonly #objects: Objects;
  readonly #prefix: string;
  readonly #piles: Pile[];
  #held = 0;

  constructor(objects: Objects, prefix: string, nodes: number) {
    this.#objects = objects;
    this.#prefix = `${prefix}tap-${randomUUID()}-`;
    this.#piles = Array.from({ length: nodes }, () => ({ entries: [], parts: 0 }));
  }

  add(node: number, entry: string): void {
    const pile = this.#piles[node] as Pile;
    pile.entries.push(entry);
    this.#held += entry.length;
  }

  /** Once too much is held, all goes: an entry keeps alive the whole chunk that it was cut from. */
  async drain(limit = HELD_CHARACTERS): Promise<void> {
    if (this.#held <= limit) return;
    this.#held = 0;
    const writes = this.#piles.map(async (pile, node) => {
      if (pile.entries.length === 0) return;
      const text = `${FORMAT}\n${pile.entries.splice(0).join("\n")}`;
      await this.#objects.put(`${this.#prefix}${node}-${pile.parts++}`, Buffer.from(text));
    });
    await Promise.all(writes);
  }

  async finish(): Promise<Stashed[]> {
    await this.drain(0);
    return this.#piles.map(({ parts }, node) => ({ prefix: `${this.#prefix}${node}-`, parts }));
  }
}

export async function readPart(objects: Objects, { prefix }: Stashed, part: number): Promise<string[]> {
  const bytes = await objects.get(prefix + part);
  if (!bytes) throw new PenstockError("data_loss", "A part of the tap's output is no longer stored. Run the connection again.");
  const entries = transcode(bytes, "utf8", "utf16le").toString("utf16le").split("\n");
  checkFormat(Number(entries.shift()), "A tap's output");
  return entries;
}
