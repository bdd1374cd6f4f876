import type { Principal } from "../access/principal.ts";
import { MAX_CALLS_A_SECOND } from "./limits.ts";

/** Counts each caller's calls in the clock's current second, so that one runaway script cannot take a server for itself. */
export class CallRate {
  readonly #calls = new Map<string, number>();
  #second = 0;

  admits({ project, id }: Principal): boolean {
    const second = Math.floor(Date.now() / 1000);
    if (second !== this.#second) this.#calls.clear();
    this.#second = second;
    const caller = `${project} ${id}`;
    const calls = (this.#calls.get(caller) ?? 0) + 1;
    this.#calls.set(caller, calls);
    return calls <= MAX_CALLS_A_SECOND;
  }
}
