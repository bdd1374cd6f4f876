import * as z from "zod";
import { dottedPath, flag, identifier, name, named, oneOrMany } from "./basics.ts";
import { DEFAULT_PRECISION, DEFAULT_SCALE } from "./columns.ts";
import { recordFilter } from "./filter.ts";
import { parameters } from "./parameters.ts";
import { transformation } from "./transformations.ts";

export type { RecordFilter } from "./filter.ts";
export type { CsvOptions, RecordSelector } from "./selector.ts";
export type { Transformation } from "./transformations.ts";

export const fieldType = z.enum(["string", "integer", "number", "boolean", "date", "datetime", "decimal", "object", "array"]);

const field = z
  .object({
    type: fieldType.describe("The column's type."),
    dataPath: dottedPath.optional().describe("Where the value is in the transformed record. By default, under the field's name."),
    apiName: dottedPath.optional().describe("Another name for `dataPath`, which wins if both are given."),
    description: z.string().optional().describe("The column's comment."),
    onError: z
      .literal(["deadLetter", "null", "fail", null])
      .transform((action) => action ?? "null")
      .optional()
      .describe("What a value that does not fit does: sets its row aside (the default), becomes null, or fails the node."),
    format: name
      .optional()
      .describe(
        "How a `date` or `datetime` is written: `X` (epoch seconds), `x` (milliseconds), `msDate`, or the tokens `YYYY YY MMMM MMM MM M DD D dddd ddd HH H hh h mm ss S A Z`.",
      ),
    precision: z.int().min(1).max(38).optional().describe("A decimal's digits in all: 38 by default."),
    scale: z.int().min(0).max(38).optional().describe("A decimal's digits after the point: 9 by default."),
  })
  .transform((given) => (given.type === "decimal" ? { precision: DEFAULT_PRECISION, scale: DEFAULT_SCALE, ...given } : given))
  .meta({ id: "Field" });

export type FieldSpec = z.output<typeof field>;

const write = z
  .object({
    mode: z
      .enum(["upsert", "append", "replace", "replaceWindow"])
      .optional()
      .describe(
        "`upsert` by `uniqueKeys`; `append` adds every row; `replace` swaps an account's rows; `replaceWindow` swaps those of the dates read. By default it follows from the node's keys and `incremental`.",
      ),
    dateField: name.optional().describe("The `date` or `datetime` field that says which window a row belongs to."),
  })
  .meta({ id: "Write" });

const partition = z.object({
  field: name.describe("One of the node's fields."),
  transform: z.enum(["identity", "day", "month"]).default("identity").describe("`day` and `month` need a `date` or `datetime`."),
});

const ratio = z.number().min(0).max(1);

export const nodeName = z
  .string()
  .max(128)
  .regex(/^\w[\w. -]*$/, "a node's name holds only letters, digits, spaces and _ . -");

/** The keys of a node of any type of source. */
export const commonNodeKeys = {
  overview: z.string().optional().describe("What the node holds, for people."),
  destinationName: nodeName
    .optional()
    .describe("The table's name: by default the node's. It is lower-cased, and a dash, dot or space becomes `_`."),
  uniqueKeys: z.array(name).default([]).describe("The fields that tell rows apart. With them, rows are upserted."),
  defaultFields: z
    .array(name)
    .transform((names) => (names.length > 0 ? names : undefined))
    .optional()
    .describe("The fields that a connection loads unless it chooses others. By default, all."),
  isFullRefresh: flag.describe("Each run replaces an account's rows, once it has read them whole."),
  fields: named(name.max(255), field)
    .transform((fields) => (Object.keys(fields).length > 0 ? fields : undefined))
    .optional()
    .describe("The columns, by name. Without any, they are inferred from the records."),
  recordFilter: oneOrMany(recordFilter).default([]).describe("Keeps only the raw records that pass every filter."),
  transformations: z.array(transformation).default([]).describe("Changes made to each record, in order, after the filter."),
  write: write.optional().describe("How rows are written."),
  partitionBy: z.array(partition).optional().describe("How the table's files are partitioned."),
  maxDeadLetterRatio: ratio.optional().describe("Overrides the connector's `maxDeadLetterRatio`."),
};

export type CommonNode = z.output<z.ZodObject<typeof commonNodeKeys>>;

/** The top-level keys of a connector of any type that has nodes. */
export const commonSpecKeys = {
  version: z.literal("1.0").default("1.0").describe("The format's version. A bare manifest must state it."),
  name: identifier.optional().describe("The connector's name. A bare manifest must state it; a document has `metadata.name`."),
  title: z.string().optional().describe("The name that catalogs and forms show."),
  description: z.string().optional().describe("What the connector loads."),
  docUrl: z.string().optional().describe("A link to the source's documentation."),
  parameters: parameters.default({}),
  maxDeadLetterRatio: ratio
    .default(0.01)
    .describe("A run is `Partial` when a node's dead letters are over 100 and over this share of its rows."),
};

export type CommonSpec = z.output<z.ZodObject<typeof commonSpecKeys>>;
