import type { CommonNode, CsvOptions } from "../manifest/records.ts";
import { withDeclaredOptional } from "./hiding.ts";
import type { Field, RecordShape } from "./shape.ts";

interface Selector {
  readonly responseFormat?: string;
  readonly csv?: CsvOptions;
}

/** A node of any type of source. Those beyond the common keys are read when the type has them. */
export type ShapedNode = Partial<
  Pick<CommonNode, "fields" | "uniqueKeys" | "defaultFields" | "recordFilter" | "transformations" | "write" | "partitionBy">
> & {
  readonly csv?: CsvOptions;
  readonly recordSelector?: Selector;
  readonly retriever?: { readonly download: Selector };
};

/** Fields that the table cannot do without are loaded whether they were chosen or not. */
export function recordShapeOf(node: ShapedNode, chosenFields?: readonly string[]): RecordShape {
  const keys = node.uniqueKeys ?? [];
  const declared = Object.entries(node.fields ?? {});
  const chosen = chosenFields ?? node.defaultFields;
  const needed = [...keys, node.write?.dateField, ...(node.partitionBy ?? []).map(({ field }) => field)];
  const wanted = chosen?.length ? new Set([...chosen, ...needed]) : undefined;
  const fields = declared
    .filter(([name]) => wanted?.has(name) ?? true)
    .map(([name, { dataPath, apiName, ...spec }]): Field => {
      const path = dataPath ?? apiName;
      return { name, ...spec, ...(path !== undefined && { path }) };
    });
  const sources = declared.map(([name, { dataPath, apiName }]) => [dataPath ?? apiName ?? name].flat().join("."));
  const selector = node.retriever?.download ?? node.recordSelector;
  const decimal = (selector?.csv ?? node.csv)?.decimal;
  return {
    fields,
    infer: declared.length === 0,
    ...(declared.length === 0 && wanted && { chosen: [...wanted].filter((name) => name !== undefined) }),
    keys,
    filters: node.recordFilter ?? [],
    transformations: withDeclaredOptional(node.transformations ?? [], sources),
    ...(decimal && { decimal }),
    ...(selector?.responseFormat === "xml" && { xml: true }),
  };
}

/** The keys that a shape reads from a flat record, by which a CSV's header is found and matched. */
export function expectedColumns(shape: RecordShape): string[] {
  const read = new Set<string>();
  const made = new Set<string>();
  const note = (path: string | readonly string[] | undefined): void => {
    const key = typeof path === "string" ? path : path?.[0];
    if (key !== undefined && !made.has(key)) read.add(key);
  };
  for (const test of [...shape.filters, shape.deleteWhen, shape.cursor]) note(test?.path);
  for (const step of shape.transformations) {
    if (step.type === "coalesce") step.paths.forEach(note);
    if (step.type === "explode") [step.path, ...step.keep].forEach(note);
    if (step.type === "add" || step.type === "coalesce") made.add(step.field);
    else if ("field" in step) note(step.field);
    if ("to" in step && step.to !== undefined) made.add(step.to);
  }
  for (const field of shape.fields) note(field.path ?? field.name);
  if (shape.infer) shape.keys.forEach(note);
  return [...read];
}
