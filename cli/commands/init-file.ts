// The connector that `init` writes for a data file.
import { basename, dirname, relative, resolve, sep } from "node:path";
import { Document, isMap, type Scalar, visit } from "yaml";
import { recordPlaces } from "../../shared/builder/infer.ts";
import { RESERVED_COLUMNS } from "../../shared/manifest/columns.ts";
import { looseName } from "../../shared/records/column-names.ts";
import type { Column } from "../../shared/records/shape.ts";
import { type Description, describeFile } from "../../shared/sources/file/describe.ts";
import { Wrapper } from "../../shared/sources/file/formats/json.ts";
import { say } from "../output/streams.ts";
import { oneLine } from "../output/text.ts";

const snakeCase = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "")
    .slice(0, 100);

/** A name that SQL takes without quotes. A header is matched in any case and spacing, so few need a `dataPath`. */
function fieldsOf(columns: readonly Column[]): Record<string, object> {
  const taken = new Set(RESERVED_COLUMNS);
  const fields = columns.map(({ name: header, ...type }, index) => {
    const base = snakeCase(header) || `column_${index + 1}`;
    let name = base;
    for (let repeat = 2; taken.has(name); repeat++) name = `${base}_${repeat}`;
    taken.add(name);
    const isPlain = looseName(name) === looseName(header);
    const isAlone = columns.filter((other) => looseName(other.name) === looseName(header)).length === 1;
    return [name, name === header || (isPlain && isAlone) ? type : { ...type, dataPath: [header] }];
  });
  return Object.fromEntries(fields);
}

async function describeRecords(path: string): Promise<Description & { recordPath?: string[] }> {
  try {
    return await describeFile(path);
  } catch (error) {
    if (!(error instanceof Wrapper)) throw error;
    const [likeliest, ...others] = recordPlaces(error.document);
    const recordPath = [...(likeliest?.path ?? [error.key])];
    const { columns, warnings } = await describeFile(path, recordPath);
    const left = others.map((other) => `The list at ${other.path.join(".")} needs a node of its own.`);
    return { columns, recordPath, warnings: [...warnings, ...left] };
  }
}

/** `target` is where the document will be, if not in the working folder. */
export async function connectorFor(path: string, target = "-"): Promise<{ name: string; text: string }> {
  const { columns, warnings, recordPath } = await describeRecords(path);
  for (const warning of warnings) say(oneLine(`! ${warning}`), "yellow");
  const stem = snakeCase(basename(path).replace(/(?:\.\w+){1,2}$/, "")).replace(/\W/g, "");
  const name = /^[a-z]/.test(stem) ? stem : `file_${stem}`;
  const literal = (text: string): string => text.replaceAll("{{", '{{ "{{" }}');
  const folder = relative(dirname(resolve(target)), dirname(resolve(path))).replaceAll(sep, "/") || ".";
  const node = { glob: basename(path).replace(/[*?[\]{}\\]/g, "\\$&"), recordPath, fields: fieldsOf(columns) };
  const document = new Document({
    apiVersion: "penstock/v1",
    kind: "Connector",
    metadata: { name, connector_type: "file" },
    spec: { location: { type: "local", path: literal(folder) }, nodes: { [name]: node } },
  });
  const glob = document.getIn(["spec", "nodes", name, "glob"], true) as Scalar;
  glob.comment = ' or a pattern, such as "*.csv". Without uniqueKeys, a changed file replaces its own rows.';
  visit(document, (_, value) => {
    if (isMap(value) && typeof value.get("type") === "string") value.flow = true;
  });
  return { name, text: document.toString({ lineWidth: 0 }) };
}
