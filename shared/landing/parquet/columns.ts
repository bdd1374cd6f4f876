import { total } from "../../core/total.ts";
import type { Cell } from "../../records/cast/index.ts";
import { type Physical, PlainValues, setBit } from "./values.ts";

/** A column of one row group, encoded: a data page, and perhaps a dictionary. Its bytes may be the column's own buffers. */
export interface Chunk {
  readonly dictionary?: { readonly size: number; readonly bytes: Uint8Array };
  readonly data: readonly Uint8Array[];
}

/** A run stores its index once, so one width that suits any dictionary costs little. */
const INDEX_BITS = 24;

export const sizeOf = (parts: readonly Uint8Array[]): number => total(parts, (part) => part.length);

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];
}

/** Definition levels, one bit wide, come after their length. */
function levels(...parts: Uint8Array[]): Uint8Array[] {
  const length = Buffer.alloc(4);
  length.writeInt32LE(sizeOf(parts));
  return [length, ...parts];
}

/** A column with a value for each row. A value that is there costs nothing but its bytes: only nulls are noted. */
export class ValueColumn {
  readonly values: PlainValues;
  private nulls = new Uint8Array(0);

  constructor(physical: Physical) {
    this.values = new PlainValues(physical);
  }

  setNull(row: number): void {
    if (row >> 3 >= this.nulls.length) {
      const larger = new Uint8Array(Math.max(32, row >> 2));
      larger.set(this.nulls);
      this.nulls = larger;
    }
    setBit(this.nulls, row);
  }

  /** Empties the column. The chunk is good until the next value is added. */
  take(rows: number): Chunk {
    const data = [...this.takeLevels(rows), this.values.encoded()];
    this.values.length = 0;
    return { data };
  }

  private takeLevels(rows: number): Uint8Array[] {
    const { nulls } = this;
    if (nulls.length === 0) return levels(Uint8Array.of(...varint(rows * 2), 1));
    this.nulls = new Uint8Array(0);
    const present = new Uint8Array(Math.ceil(rows / 8)).fill(255);
    for (let index = 0; index < present.length && index < nulls.length; index++) present[index] = ~(nulls[index] as number);
    return levels(Uint8Array.from(varint(present.length * 2 + 1)), present);
  }
}

/** A column whose value stays the same for many rows. It is a dictionary and run lengths, and costs nothing for each row. */
export class RunColumn {
  private readonly physical: Physical;
  private current: Cell = null;
  private runs: { cell: Cell; start: number }[] = [{ cell: null, start: 0 }];

  constructor(physical: Physical) {
    this.physical = physical;
  }

  /** The value of this row and of those after it. */
  set(cell: Cell, row: number): void {
    if (cell === this.current) return;
    this.current = cell;
    this.runs.push({ cell, start: row });
  }

  take(rows: number): Chunk {
    const runs = this.runs
      .map(({ cell, start }, index) => ({ cell, length: (this.runs[index + 1]?.start ?? rows) - start }))
      .filter(({ length }) => length > 0);
    this.runs = [{ cell: this.current, start: 0 }];
    const dictionary = new PlainValues(this.physical);
    const indexes = new Map<Cell, number>();
    const present: number[] = [];
    const data = [INDEX_BITS];
    for (const { cell, length } of runs) {
      present.push(...varint(length * 2), cell === null ? 0 : 1);
      if (cell === null) continue;
      const index = indexes.get(cell) ?? indexes.size;
      if (index === indexes.size) dictionary.push(cell);
      indexes.set(cell, index);
      data.push(...varint(length * 2), index & 255, (index >> 8) & 255, index >> 16);
    }
    const definitions = levels(Uint8Array.from(present));
    if (indexes.size === 0) return { data: definitions };
    return { dictionary: { size: indexes.size, bytes: dictionary.encoded() }, data: [...definitions, Uint8Array.from(data)] };
  }
}
