import { day, range } from "../support/documents.ts";

/** One version of a row. Its name is its place in the log. */
export interface Row {
  id: number;
  name: string;
  day: string;
  project: number;
  updated: string;
  /** A row is all its life one that loads, one that the filter drops, or one with a value that does not fit. */
  kind: "good" | "hidden" | "bad";
  gone?: boolean;
}

export type Change = "add" | "edit" | "remove";

export const PROJECTS = [1, 2, 3, 4];

/** A source's rows, and the log of all that has happened to them. A moment is a length of the log. */
export class World {
  readonly log: Row[] = [];
  readonly days = [day(-2), day(-1), day(0)];
  readonly #random: () => number;

  constructor(random: () => number) {
    this.#random = random;
    // A read with nothing but dead letters replaces nothing, by design. So wherever a bad row can be, a good one stays.
    for (const day of this.days) this.#append({ id: this.log.length + 1, day, project: 1, kind: "good" });
    for (const _ of range(1, 7)) this.add();
  }

  pick<T>(list: readonly T[]): T {
    return list[Math.floor(this.#random() * list.length)];
  }

  rowsAt(moment: number): Row[] {
    const latest = new Map(this.log.slice(0, moment).map((row) => [row.id, row]));
    return [...latest.values()].filter(({ gone }) => !gone);
  }

  get rows(): Row[] {
    return this.rowsAt(this.log.length);
  }

  #append(row): void {
    this.log.push({ ...row, name: `v${this.log.length}`, updated: new Date().toISOString() });
  }

  #changeable(): Row[] {
    return this.rows.filter(({ id, kind }) => id > this.days.length && kind === "good");
  }

  /** A good row, at times after one of another kind. */
  add(): void {
    for (const kind of this.pick([["good"], ["good"], ["good"], ["hidden", "good"], ["bad", "good"]])) {
      const project = kind === "bad" ? 1 : this.pick(PROJECTS);
      this.#append({ id: this.log.length + 1, day: this.pick(this.days), project, kind });
    }
  }

  edit(): void {
    this.#append(this.pick([this.log[0], ...this.#changeable()]));
  }

  remove(): void {
    const row = this.pick(this.#changeable());
    if (row) this.#append({ ...row, gone: true });
  }
}
