import type * as z from "zod";
import { childOf } from "../../core/paths.ts";
import { DEFAULT_PRECISION, DEFAULT_SCALE, RESERVED_COLUMNS, tableNameOf } from "../columns.ts";
import { formatLengthProblem } from "../date-format.ts";
import type { Report } from "../diagnostics.ts";
import type { recordFilter } from "../filter.ts";
import { MAX_FIELDS } from "../limits.ts";
import { suggest } from "../near-miss.ts";
import type { commonNodeKeys } from "../records.ts";
import { parametersIn } from "../templates.ts";
import type { CheckContext, Scopes } from "./context.ts";
import { type Draft, entriesOf, itemsOf } from "./shape.ts";

export type CommonNodeDraft = Draft<z.input<z.ZodObject<typeof commonNodeKeys>>>;
type FieldDraft = NonNullable<NonNullable<CommonNodeDraft["fields"]>[string]>;

const MOVING_STEPS = ["keysToLower", "flatten", "explode", "coalesce"];

const isTemporal = (field: FieldDraft): boolean => field.type === "date" || field.type === "datetime";

/** Reports unless exactly one of two keys is given. */
export function checkEither<T extends object>(
  holder: T,
  keys: readonly [keyof T & string, keyof T & string],
  report: Report,
): void {
  const [first, second] = keys;
  if (holder[first] !== undefined && holder[second] !== undefined)
    report.at(second).error(`give either ${first} or ${second}, not both`);
  else if (keys.every((key) => holder[key] === undefined && !report.at(key).isDamaged))
    report.error(`this needs ${first} or ${second}`);
}

export function checkFilter(
  filter: Draft<z.input<typeof recordFilter>> | undefined,
  context: CheckContext,
  report: Report,
): void {
  if (!filter?.operator) return;
  context.parameter(filter.valuesFromParameter, report.at("valuesFromParameter"));
  context.literal(filter.value, report.at("value"), "name the parameter in valuesFromParameter");
  if (filter.operator === "isNull" || filter.operator === "isNotNull") return;
  checkEither(filter, ["value", "valuesFromParameter"], report);
  if (Array.isArray(filter.value) && filter.operator !== "inList")
    report.at("value").error("only the operator inList takes an array");
}

/** Catches the formats of other languages, such as `%Y-%m-%d` and `yyyy-MM-dd`. */
export function checkTimeFormat(format: string | undefined, report: Report): void {
  if (format === undefined || format === "msDate") return;
  const tooLong = formatLengthProblem(format);
  if (tooLong) report.error(tooLong);
  else if (!/YY|MM|DD|X|x/.test(format) || /%[A-Za-z]|yy|(?<!d)dd(?!d)/.test(format.replace(/\[.*?\]/g, ""))) {
    report.error("not a date format", "use X, x, or the tokens YYYY MM DD HH mm ss, in that case");
  }
}

function checkField(field: FieldDraft, report: Report): void {
  if (!field.type) return;
  if (field.format !== undefined && !isTemporal(field)) report.at("format").error("only a date or a datetime has a format");
  else checkTimeFormat(field.format, report.at("format"));
  const { precision = DEFAULT_PRECISION, scale = DEFAULT_SCALE } = field;
  if (field.type !== "decimal") {
    for (const key of ["precision", "scale"] as const) if (key in field) report.at(key).error(`only a decimal has a ${key}`);
  } else if (scale > precision) report.at("scale").lacks(`the scale (${scale}) is over the precision (${precision})`, "set both");
}

function checkFields(fields: CommonNodeDraft["fields"], report: Report): void {
  if (Object.keys(fields ?? {}).length > MAX_FIELDS) report.error(`a node has at most ${MAX_FIELDS} fields`);
  const taken = new Map<string, string>();
  for (const name of Object.keys(fields ?? {})) {
    const column = name.toLowerCase();
    const hint = "choose another name, and set dataPath to read this value";
    if (RESERVED_COLUMNS.has(column)) report.at(name).error("Penstock keeps this name for a column of its own", hint);
    else if (taken.has(column))
      report.at(name).error(`this is the same column as ${taken.get(column)}, since case is ignored`, hint);
    taken.set(column, name);
  }
  for (const [, field, place] of entriesOf(fields, report)) checkField(field, place);
}

function checkFieldNames(name: string, node: CommonNodeDraft, hasMoreFields: boolean, report: Report): void {
  const names = new Set(Object.keys(node.fields ?? {}));
  const check = (fieldName: string | undefined, place: Report, needsDate = false): void => {
    if (fieldName === undefined) return;
    const field = childOf(node.fields, fieldName) as FieldDraft | undefined;
    if (names.size > 0 && !hasMoreFields && !names.has(fieldName)) {
      place.error(`${fieldName} is not one of the fields of ${name}`, suggest(fieldName, [...names]));
    } else if (needsDate && field?.type && !isTemporal(field)) place.error(`${fieldName} must be a date or a datetime`);
  };
  const keys = new Set<string>();
  for (const [key, place] of itemsOf<string>(node.uniqueKeys, report.at("uniqueKeys"))) {
    if (keys.has(key)) place.error(`${key} is listed twice`);
    else check(key, place);
    keys.add(key);
  }
  for (const [field, place] of itemsOf<string>(node.defaultFields, report.at("defaultFields"))) check(field, place);
  for (const [{ field, transform = "identity" }, place] of itemsOf(node.partitionBy, report.at("partitionBy"))) {
    check(field, place.at("field"), transform !== "identity");
  }
  check(node.write?.dateField, report.at("write", "dateField"), true);
}

/** Transformations come before fields, so one that names a column and not its source would leave the value raw. */
function checkHidden(node: CommonNodeDraft, report: Report): void {
  const steps = [...itemsOf(node.transformations, report.at("transformations"))];
  const sources = [...entriesOf(node.fields, report)].map(([name, { dataPath, apiName }]) => ({
    name,
    source: [dataPath ?? apiName ?? name].flat().join("."),
  }));
  for (const [index, [step, place]] of steps.entries()) {
    if (step.type !== "hash" && step.type !== "mask") continue;
    const { field = "" } = step;
    const mayMove = steps.slice(index).some(([later]) => MOVING_STEPS.includes(later.type ?? "") || "to" in later);
    if (mayMove || sources.some(({ source }) => source === field)) continue;
    const meant = sources.find(({ name, source }) => [name, source].some((text) => text.toLowerCase() === field.toLowerCase()));
    if (!meant) continue;
    place
      .at("field")
      .error(`the field ${meant.name} reads ${meant.source}, which this would leave raw`, `write field: ${meant.source}`);
  }
}

function checkTransformations(node: CommonNodeDraft, scopes: Scopes, context: CheckContext, report: Report): void {
  for (const [step, place] of itemsOf(node.transformations, report.at("transformations"))) {
    if (step.type === "add") {
      context.templates(step.value, { ...scopes, record: true }, place.at("value"));
      for (const secret of parametersIn(step.value).filter((name) => context.parameters[name]?.secret)) {
        place.at("value").error(`the parameter ${secret} is secret, and this would write it into the table`);
      }
    } else if (step.type === "hash") context.templates(step.salt, {}, place.at("salt"));
    else if (step.type === "regexExtract" || step.type === "regexReplace") context.pattern(step.pattern, place.at("pattern"));
    else context.literal(step, place, "only add takes a template");
  }
}

/** Whether the node has `uniqueKeys`, or may have been meant to. */
export function mayHaveKeys(node: CommonNodeDraft, report: Report): boolean {
  return Boolean(node.uniqueKeys?.length) || report.at("uniqueKeys").isDamaged;
}

export interface NodeFacts {
  /** What `add` may use, besides `parameters` and `record`. */
  readonly scopes?: Scopes;
  /** The source adds fields to those that are declared. */
  readonly hasMoreFields?: boolean;
}

/** The rules for the keys that nodes of every type have. */
export function checkCommonNode(
  name: string,
  node: CommonNodeDraft,
  facts: NodeFacts,
  context: CheckContext,
  report: Report,
): void {
  checkFields(node.fields, report.at("fields"));
  checkFieldNames(name, node, facts.hasMoreFields ?? false, report);
  for (const [filter, place] of itemsOf(node.recordFilter, report.at("recordFilter"))) checkFilter(filter, context, place);
  checkTransformations(node, facts.scopes ?? {}, context, report);
  checkHidden(node, report);
  const mode = node.write?.mode;
  if (mode === "upsert" && !mayHaveKeys(node, report))
    report.at("write", "mode").error(`upsert needs uniqueKeys, and ${name} has none`);
  if (node.isFullRefresh && (mode === "append" || mode === "replaceWindow")) {
    report.at("write", "mode").error(`${mode} contradicts isFullRefresh, which replaces all rows`, "keep one of them");
  }
}

/** Gives the node that loads each table. */
export function checkTableNames(
  nodes: Readonly<Record<string, CommonNodeDraft | undefined>> | undefined,
  report: Report,
  owners = new Map<string, string>(),
): Map<string, string> {
  for (const [name, { destinationName }, place] of entriesOf(nodes, report)) {
    const table = tableNameOf(name, destinationName);
    const owner = owners.get(table);
    if (owner === undefined) owners.set(table, name);
    else {
      const hint = "give one of them another destinationName; case is ignored";
      (destinationName ? place.at("destinationName") : place).error(
        `${name} and ${owner} would both load the table ${table}`,
        hint,
      );
    }
  }
  return owners;
}
