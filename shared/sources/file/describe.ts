import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { PenstockError } from "../../core/errors.ts";
import { isRecord } from "../../core/exact.ts";
import { FILE_COLUMN } from "../../manifest/file/rules.ts";
import { Inference } from "../../records/infer.ts";
import { type Column, Malformed, type RecordShape } from "../../records/shape.ts";
import { contentAt } from "./content.ts";
import { within } from "./formats/index.ts";
import { openFolder } from "./local.ts";
import { emptyFile } from "./plan.ts";
import { batchesOf } from "./scan.ts";
import { Speller } from "./spelling/speller.ts";

export interface Description {
  /** Named as in the file. */
  readonly columns: readonly Column[];
  readonly warnings: readonly string[];
}

const INFERRED: RecordShape = { fields: [], infer: true, keys: [], filters: [], transformations: [] };

/** The columns that a run would infer for a file of this machine, from all its rows. */
export async function describeFile(path: string, recordPath: string[] = []): Promise<Description> {
  const name = basename(path);
  const folder = await openFolder({ type: "local", path: dirname(path), isTrusted: true }, { allowHosts: [] });
  const file = await folder.find(name);
  if (!file) throw new PenstockError("not_found", `There is no file ${path}.`);
  if (file.size === 0) throw emptyFile(path);
  const warnings = new Set<string>();
  const options = { recordPath, expected: [], scratch: tmpdir(), warn: (message: string) => void warnings.add(message) };
  const speller = new Speller(INFERRED, {});
  const scan = { name, content: contentAt(file, () => undefined), shape: INFERRED, options, speller, columns: new Set<string>() };
  const inference = new Inference(INFERRED);
  try {
    for await (const [batch] of batchesOf(scan)) speller.observe(batch);
    for (const { message } of speller.conclude()) warnings.add(`${message} Until then, it is a string.`);
    for await (const [batch] of batchesOf(scan)) {
      speller.respell(batch, false);
      inference.expect(speller.types);
      for (const record of batch.records) if (isRecord(record) && !(record instanceof Malformed)) inference.observe(record);
    }
  } catch (error) {
    throw within(name, error);
  }
  const found = new Map(inference.fields.map(({ name, source = name, ...type }) => [source, type]));
  const names = [...new Set([...scan.columns, ...found.keys()])].filter((column) => column !== FILE_COLUMN);
  const columns = names.map((column): Column => {
    const { type = "string", precision, scale } = found.get(column) ?? {};
    return { name: column, type, precision, scale };
  });
  return { columns, warnings: [...warnings] };
}
