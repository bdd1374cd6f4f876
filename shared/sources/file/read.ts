import { setFlagsFromString } from "node:v8";
import { PenstockError } from "../../core/errors.ts";
import { Pause } from "../../core/pause.ts";
import { type Reader, Restart } from "../source.ts";
import { COPIED_BYTES, type Content, contentAt, copyOf, digestOf } from "./content.ts";
import type { Due } from "./due.ts";
import { within } from "./formats/index.ts";
import { beginAlike, headOf } from "./heads.ts";
import type { Location, StoredFile } from "./location.ts";
import { type Node, optionsOf } from "./node.ts";
import { emptyFile } from "./plan.ts";
import { batchesOf, type Position, type Scan } from "./scan.ts";
import { Speller, type Survey, surveyWith } from "./spelling/speller.ts";
import { type Loaded, lastReadOf, type Mark, UNSURE } from "./state.ts";

/**
 * Rows are landed `hopefully`, under the spellings that the file has shown so far. If a later row overturns one they are taken
 * back, the rest is only looked at (`surveying`), and the file is read again with its spellings `settled`.
 */
type Phase = "hopefully" | "surveying" | "settled";

/** With no `name`, it stands for all the node's files. */
export type Work = Partial<Due> & {
  readonly columns?: readonly string[];
  /** The state may not have them all yet. */
  readonly areColumnsNew?: boolean;
  readonly texts?: readonly string[];
  /** No other file has been loaded, or is being. */
  readonly isFirst?: boolean;
  readonly begun?: Begun;
};

type Begun = {
  readonly version: string;
  readonly loaded: Loaded;
  readonly head?: string;
  readonly phase: Phase;
  readonly survey: Survey;
  readonly position?: Position;
};

export interface Job {
  readonly location: Location;
  readonly node: Node;
  readonly name: string;
  readonly work: Work;
  readonly reader: Reader;
  readonly scratch: string;
}

/** A sample judges spellings by this many rows. */
const SAMPLE_SURVEY = 100_000;
/** A task that had to catch up, as in a compressed file, reads for this many times as long before it pauses again. */
const WORTHWHILE = 3;

/**
 * When a collection finds a whole batch alive, V8 allocates all later rows in the old generation, which costs a quarter of a long
 * read's time. Turning that off also makes it refuse saved bytecode, so it is done only for a file of this size.
 */
const LONG_READ_BYTES = 8 * 1024 * 1024;

const changed = (name: string): Error =>
  new Restart(`${name} kept changing while it was being read. Run again once it is whole.`);

/**
 * Says whether a column that was taken for numbers or dates has to be text after all. Only the first file may make it so: where
 * others have given it a type, that would turn their values into text too, in another spelling.
 */
function conclude({ speller, options }: Scan, { isFirst }: Work): boolean {
  const doubts = speller.conclude();
  const fatal = doubts.filter(({ isDeclared }) => isDeclared || !isFirst).map(({ message }) => message);
  if (fatal.length > 0) throw new PenstockError("source_failed", fatal.join(" "));
  for (const { message } of doubts) options.warn(`${message} Until then, it is loaded as text.`);
  return doubts.length > 0;
}

/** Gives the file's head. */
async function land({ name, work, reader }: Job, scan: Scan, begun: Begun, startedAt: number): Promise<string | undefined> {
  const { speller } = scan;
  const { pace } = reader;
  const isSample = reader.wanted !== undefined;
  let { phase, position, head } = begun;
  let pauseFrom = work.begun ? undefined : 0;
  let surveyed = 0;
  const checkpoint = (): void => reader.checkpoint({ ...work, begun: { ...begun, phase, position, head } });
  const takeBack = (): void => {
    if (phase === "hopefully") reader.discard();
    phase = "surveying";
  };
  for (;;) {
    for await (const [batch, after] of batchesOf(scan, position)) {
      pauseFrom ??= Date.now() + (Date.now() - startedAt) * WORTHWHILE;
      head ||= headOf(batch.records);
      if (phase !== "settled" && speller.observe(batch)) takeBack();
      position = after;
      checkpoint();
      if (phase !== "surveying") {
        speller.respell(batch, phase === "hopefully");
        const { records, locate } = batch;
        await reader.emit({ records, locate, types: speller.types, partition: name, fetchedAt: startedAt });
      } else if (isSample) {
        surveyed += batch.records.length;
        if (surveyed >= SAMPLE_SURVEY) break;
      }
      if (pace.stop.aborted || (pace.pause.aborted && (isSample || Date.now() >= pauseFrom))) throw new Pause();
    }
    if (phase === "settled") return head;
    if (conclude(scan, work)) takeBack();
    if (phase === "hopefully") return head;
    [phase, position] = ["settled", undefined];
    checkpoint();
  }
}

/** A file that is too large for a digest is known by its size and time alone. */
function formerNameOf({ renamedFrom, before }: Work, { digest }: Loaded): string | undefined {
  return digest === before?.digest ? renamedFrom : undefined;
}

async function readContent(job: Job, file: StoredFile, content: Content, startedAt: number): Promise<Mark> {
  const { node, name, work, reader, scratch } = job;
  const isSample = reader.wanted !== undefined;
  const shape = node.shape.records;
  // The survey is changed in place, and another attempt must find it as it was.
  let begun = structuredClone(work.begun);
  if (!begun) {
    const digest = file.size <= COPIED_BYTES && !isSample ? await digestOf(content) : undefined;
    const loaded = { version: file.isFresh && digest ? file.version + UNSURE : file.version, digest };
    const renamedFrom = formerNameOf(work, loaded);
    // A renamed file is read for the sake of `_file`, unless that would add its rows again.
    const isSame = renamedFrom === undefined ? digest !== undefined && digest === work.before?.digest : node.mode === "append";
    if (isSame && !work.mustRead) return { ...loaded, ...(renamedFrom === undefined && lastReadOf(work.before)), renamedFrom };
    begun = {
      version: file.version,
      loaded: node.mode.startsWith("replace") ? loaded : { ...loaded, readAt: startedAt },
      phase: isSample ? "surveying" : "hopefully",
      survey: surveyWith(shape.infer ? work.texts : []),
    };
  }
  const options = optionsOf(node, work.columns ?? [], scratch, (message) => reader.observer.log("warn", message));
  const scan = {
    name,
    content,
    shape,
    options,
    speller: new Speller(shape, begun.survey, work.columns),
    columns: new Set<string>(),
  };
  const head = await land(job, scan, begun, startedAt);
  const renamedFrom = formerNameOf(work, begun.loaded);
  const former = renamedFrom ?? name;
  if (node.mode === "replaceWindow") for (const partition of [name, former]) reader.replace(partition);
  const mended = beginAlike(head, work.before?.head) ? [{ partition: former, since: work.before?.readAt ?? 0 }] : [];
  const mark = node.mode.startsWith("replace")
    ? { ...begun.loaded, renamedFrom, supersedes: [...new Set([name, former])].map((partition) => ({ partition, since: 0 })) }
    : { ...begun.loaded, renamedFrom, head, supersedes: mended };
  if (!shape.infer) return mark;
  const without = (all: Iterable<string>, some: readonly string[] = []): string[] => {
    const known = new Set(some);
    return [...all].filter((column) => !known.has(column));
  };
  const newColumns = without(scan.columns, work.areColumnsNew ? [] : work.columns);
  return { ...mark, newColumns, newTexts: without(scan.speller.texts, work.texts) };
}

/** Reads one file, or the rest of it. Its rows count only if it is the same file at the end as it was at the start. */
export async function readFile(job: Job): Promise<void> {
  const { location, name, work, reader, scratch } = job;
  const startedAt = Date.now();
  const file = await location.find(name);
  if (!file) {
    const message = `${name} was removed from ${location.label} before it had been read. The next run will do without it.`;
    throw job.node.mode === "replace" ? new Restart(message) : new PenstockError("not_found", message);
  }
  if (work.begun && work.begun.version !== file.version) throw changed(name);
  if (file.size === 0) throw emptyFile(name);
  if (file.size > LONG_READ_BYTES) setFlagsFromString("--no-allocation-site-pretenuring");
  const hasChanged = async (): Promise<boolean> => (await location.find(name))?.version !== file.version;
  let content = contentAt(file, () => {
    if (reader.pace.stop.aborted) throw new Pause();
  });
  let mark: Mark;
  try {
    const isWorthCopying = file.path === undefined && file.size <= COPIED_BYTES && !work.begun && reader.wanted === undefined;
    if (isWorthCopying) content = await copyOf(content.stream(), scratch);
    mark = await readContent(job, file, content, startedAt);
  } catch (error) {
    if (!(error instanceof Pause) && (await hasChanged().catch(() => false))) throw changed(name);
    throw within(name, error);
  } finally {
    await content.dispose();
  }
  if (await hasChanged()) throw changed(name);
  // Names that were cut from the file's text would keep all of that text in memory.
  reader.mark(name, structuredClone(mark));
}
