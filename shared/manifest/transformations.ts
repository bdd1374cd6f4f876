import * as z from "zod";
import { dottedPath, name, path, positive, text } from "./basics.ts";

const field = name.describe("The value to change: a key of the record or, if it has no such key, a dotted path.");
const to = name.optional().describe("The key that takes the result. By default it takes the place of `field`.");
const pattern = name.describe("A regular expression in RE2 syntax: no back-references and no look-around.");

const add = z
  .object({
    type: z.literal("add"),
    field: name.describe("The key to set. It overwrites."),
    value: z
      .union([z.string(), z.number(), z.boolean()])
      .describe("A constant, or a template that may use `record` and no secret. An unset value is an empty string."),
  })
  .describe("Sets a key.");

const remove = z.object({ type: z.literal("remove"), field }).describe("Removes a value.");

const keysToLower = z.object({ type: z.literal("keysToLower") }).describe("Lower-cases the record's own keys.");

const flatten = z
  .object({ type: z.literal("flatten"), separator: z.string().default("_").describe("What joins the keys.") })
  .describe("Lifts the values of nested objects into the record. Arrays stay whole.");

const explode = z
  .object({
    type: z.literal("explode"),
    path: path.describe("The array. An empty, null or missing one gives no rows; an object gives one."),
    keep: z.array(name).default([]).describe("Keys of the outer record that are copied into each row, over the element's own."),
  })
  .describe("Makes a row of each element of an array. An element that is no object is the row's `value`.");

const rename = z
  .object({ type: z.literal("rename"), field, to: name.describe("The new key. It overwrites.") })
  .describe("Moves a value to another key. A record without the value is left as it is.");

const coalesce = z
  .object({
    type: z.literal("coalesce"),
    field: name.describe("The key to set."),
    paths: z.array(dottedPath).min(1).describe("Where to look, in order."),
  })
  .describe("Sets a key to the first of some values that is not missing, null or an empty string; else to null.");

const lookup = z
  .object({
    type: z.literal("lookup"),
    field,
    values: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))
      .describe("From a value, as text, to its replacement."),
    default: z
      .union([z.string(), z.number(), z.boolean(), z.null()])
      .optional()
      .describe("Replaces a value that is not listed. Without it, that value is kept."),
    to,
  })
  .describe("Replaces a value by way of a table. Null stays null.");

const regexExtract = z
  .object({
    type: z.literal("regexExtract"),
    field,
    pattern,
    group: z.int().min(0).optional().describe("The group to keep. By default the first, or the whole match if there is none."),
    to,
  })
  .describe("Keeps a part of the first match. No match gives null.");

const regexReplace = z
  .object({
    type: z.literal("regexReplace"),
    field,
    pattern,
    replacement: text.default("").describe("What replaces each match. `$1` is the first group."),
    to,
  })
  .describe("Replaces every match.");

const trim = z
  .object({
    type: z.literal("trim"),
    field: field.optional().describe("The value to trim. By default, every string among the record's own values."),
  })
  .describe("Removes white space from both ends of a string.");

const split = z
  .object({
    type: z.literal("split"),
    field,
    separator: name.default(",").describe("The text to split at."),
    index: z.int().optional().describe("Keeps only this part: 0 is the first, -1 the last. One that is not there is null."),
    to,
  })
  .describe("Splits text into an array of strings.");

const optional = z
  .boolean()
  .optional()
  .describe("Every record may lack the field. Otherwise a run that never finds it fails, as its name may be misspelt.");

const hash = z
  .object({
    type: z.literal("hash"),
    field,
    optional,
    algorithm: z.enum(["sha256", "sha512", "sha1", "md5"]).default("sha256").describe("The digest."),
    salt: z.string().optional().describe("Text put before the value. A template over `parameters`, which may be secret."),
  })
  .describe(
    "Replaces a value by the hex digest of its text. Null stays null. The raw value is never stored, even in a dead letter.",
  );

const mask = z
  .object({
    type: z.literal("mask"),
    field,
    optional,
    keepLast: positive
      .optional()
      .describe("How many characters stay readable at the end. A value no longer than this is masked whole."),
    character: name.default("*").describe("What stands for each hidden character."),
  })
  .describe("Hides a value's characters. Null stays null. The raw value is never stored, even in a dead letter.");

export const transformation = z
  .discriminatedUnion("type", [
    add,
    remove,
    keysToLower,
    flatten,
    explode,
    rename,
    coalesce,
    lookup,
    regexExtract,
    regexReplace,
    trim,
    split,
    hash,
    mask,
  ])
  .meta({ id: "Transformation" });

export type Transformation = z.output<typeof transformation>;
