import * as z from "zod";
import { anyJson, duration, flag, hostPattern, name, named, oneOrMany } from "../basics.ts";
import { commonNodeKeys, commonSpecKeys, nodeName } from "../records.ts";

const tapNode = z
  .object({
    stream: name.optional().describe("The tap's stream: by default, the node's name."),
    metadata: z
      .record(z.string(), anyJson)
      .optional()
      .describe("Singer metadata for the stream's entry in the catalog, such as `replication-method`."),
    ...commonNodeKeys,
  })
  .meta({ id: "TapNode" });

export type TapNode = z.output<typeof tapNode>;

const file = z.union([
  z.string(),
  z.object({
    base64: z
      .string()
      .regex(/^[A-Za-z0-9+/\s]*=?=?\s*$/, "expected base64")
      .describe("The bytes of a file that is not text."),
  }),
]);

const tapKeys = {
  runtime: z.enum(["python", "node"]).describe("What runs the entry."),
  entry: name.describe("The file to run: one of `files`."),
  files: z
    .record(z.string(), file)
    .describe(
      "The text of each file, by its relative path. They are kept with the version. The command line also takes a list of paths.",
    ),
  requirements: oneOrMany(name)
    .default([])
    .describe("Packages, as pip or npm names them. `./NAME` is one of `files`. They are installed once for a version."),
  settings: z
    .record(z.string(), anyJson)
    .default({})
    .describe("What the tap finds in `--config`. Text may hold `{{secret:NAME}}` and `{{ parameters.Name }}`."),
  allowedHosts: z.array(hostPattern).default([]).describe("The hosts that the tap's secrets are entered for. It is no firewall."),
  fullLoad: flag.describe("Every run gives the tap no state, and replaces its tables."),
  timeout: duration.default("PT10M").describe("The tap, and all that it started, is stopped after this long."),
  nodes: named(nodeName, tapNode).optional().describe("The streams to load, by name. Without any, all that the tap discovers."),
};

/** As it stands beside the nodes of an `http` connector. */
export const tap = z.object(tapKeys).meta({ id: "Tap" });

export type Tap = z.output<typeof tap>;

export const tapSpec = z.object({ ...commonSpecKeys, ...tapKeys });
