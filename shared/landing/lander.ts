import { childOf } from "../core/paths.ts";
import type { Objects } from "../ports/objects.ts";
import type { Sought } from "../records/hiding.ts";
import { Pipeline, type Sink } from "../records/pipeline.ts";
import type { RecordPage } from "../records/prepare.ts";
import type { Column, ParameterValues, RecordShape, Tally } from "../records/shape.ts";
import { type LandedFile, LETTER_COLUMNS, OP, type Stamp } from "./format.ts";
import { DELETE_MARK, keyText, letterCells } from "./letters.ts";
import { LandingWriter } from "./writer.ts";

export interface LanderOptions {
  readonly objects: Objects;
  /** Its files' keys start with this, and no other lander's do. */
  readonly prefix: string;
  readonly connection: string;
  readonly node: string;
  readonly shape: RecordShape;
  readonly parameters: ParameterValues;
  readonly redact: (text: string) => string;
}

export interface Landed {
  readonly files: LandedFile[];
  readonly letters: LandedFile[];
  /** The keys of the raw records, for `noteDrift`. */
  readonly seen: string[];
  readonly sought?: Sought;
}

/** Turns one node's pages into landing files. */
export interface Lander {
  /** Leaves the records as they are. Throws a `PenstockError` for `onError: "fail"`, with the rows before it landed. */
  add(page: RecordPage, stamp: Stamp): Tally;
  /** Holds a reader back while files are being stored. */
  drain(): Promise<void>;
  finish(): Promise<Landed>;
}

export async function createLander(options: LanderOptions): Promise<Lander> {
  const { objects, prefix, connection, node, shape, parameters, redact } = options;
  const hasCursor = shape.cursor !== undefined;
  const rows = new LandingWriter({ objects, prefix: `${prefix}rows-`, hasCursor, listsColumns: shape.infer });
  let letters: LandingWriter | undefined;
  let columns: readonly Column[] = [];
  let current: { page: RecordPage; stamp: Stamp } | undefined;

  function openLetters(): LandingWriter {
    const writer = new LandingWriter({ objects, prefix: `${prefix}letters-`, hasCursor, listsColumns: false });
    writer.setColumns(LETTER_COLUMNS);
    return writer;
  }

  const sink: Sink = {
    columns(changed) {
      columns = changed;
      rows.setColumns(changed);
    },
    row(cells, { isDelete, cursor }) {
      rows.write(cells, isDelete ? OP.delete : OP.row, cursor);
    },
    reject(rejection, candidate, keyCells) {
      const { page, stamp } = current as NonNullable<typeof current>;
      const { hides } = pipeline.preparer;
      // In a row whose cells have shifted, what looks like the key may be a value that should have been hidden.
      const key = hides && candidate.problem !== undefined ? undefined : keyCells;
      if (keyCells) rows.write(keyCells, OP.keep, candidate.cursor);
      const context = { connection, node, account: stamp.account, scope: page.scope, hides, redact };
      letters ??= openLetters();
      letters.setStamp(stamp);
      letters.write(
        letterCells(rejection, candidate, key && keyText(shape.keys, columns, key), context),
        OP.row,
        candidate.cursor,
      );
    },
  };
  const pipeline = await Pipeline.create(shape, parameters, sink, redact);

  return {
    add(page, stamp) {
      current = { page, stamp };
      rows.setStamp(stamp);
      const tally = pipeline.run(childOf(page.scope, DELETE_MARK) === true ? { ...page, deletes: true } : page);
      current = undefined;
      return tally;
    },
    async drain() {
      await rows.drain();
      await letters?.drain();
    },
    async finish() {
      const [files, letterFiles = []] = await Promise.all([rows.finish(), letters?.finish()]);
      const { seen, sought, hides } = pipeline.preparer;
      return {
        files,
        letters: letterFiles,
        seen: [...seen.keys].map(redact),
        ...(hides && { sought: Object.fromEntries(sought) }),
      };
    },
  };
}
