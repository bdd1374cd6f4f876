import * as z from "zod";
import { discover, discoverColumns } from "../../connections/discovery.ts";
import { overlay, type Trial } from "../../connections/overlay.ts";
import { connectionFor, type Right } from "../../connections/permissions.ts";
import { secretProblems } from "../../connections/secrets.ts";
import { usesConnector } from "../../connections/stored.ts";
import { checkMayUseTap } from "../../connections/taps.ts";
import { catalogSink, catalogSource, listCatalog as list, sourceEntry } from "../../connectors/catalog.ts";
import { catalogEntry, SINK, SOURCE } from "../../connectors/catalog-entry.ts";
import { InvalidError, isError, problem, refuseErrors } from "../../connectors/invalid.ts";
import { PenstockError } from "../../core/errors.ts";
import type { Diagnostic } from "../../manifest/documents.ts";
import type { ResourceColumn } from "../../sources/discovery.ts";
import { connectionName, parameterValues, word } from "../inputs.ts";
import { DEFAULT_PAGE_SIZE, LONG_DEADLINE_MS, MAX_PAGE_SIZE, QUICK_DEADLINE_MS } from "../limits.ts";
import { type Call, operation } from "../operation.ts";
import { strings } from "../outputs.ts";

const kind = z.enum([SOURCE, SINK]);

const version = z.int().min(1).optional().describe("By default, the one that the connection uses, or else the active one.");

const configured = z.strictObject({
  connector: word(),
  version,
  config: parameterValues().optional().describe("Values for the fields of `config_schema`."),
  connection_id: connectionName().optional().describe("A connection's name. `config` is laid over its stored parameters."),
});

const discovering = configured.extend({ kind: kind.optional(), refresh: z.boolean().default(false) });

const column = z.object({
  name: z.string(),
  logical_type: z.string(),
  native_type: z.string(),
  is_nullable: z.boolean(),
  is_primary_key: z.boolean(),
  is_cursor_eligible: z.boolean(),
  is_cursor_recommended: z.boolean(),
  recommendation_rank: z.int().describe("From 1, the best. It is 0 for a column that is not recommended."),
  supports_lookback: z.boolean(),
  is_configurable: z.boolean(),
  warning: z.string(),
});

function columnOf({ name, type, nativeType, isNullable, isPrimaryKey, cursor }: ResourceColumn): z.output<typeof column> {
  return {
    name,
    logical_type: type,
    native_type: nativeType ?? type,
    is_nullable: isNullable,
    is_primary_key: isPrimaryKey,
    is_cursor_eligible: cursor !== undefined,
    is_cursor_recommended: cursor?.rank !== undefined,
    recommendation_rank: cursor?.rank ?? 0,
    supports_lookback: cursor?.supportsLookback ?? false,
    is_configurable: cursor?.isConfigurable ?? false,
    warning: cursor?.warning ?? "",
  };
}

async function trialFor(
  { platform, principal, project }: Call,
  input: z.output<typeof configured>,
  right: Right,
): Promise<Trial> {
  const { connector, config, connection_id: name } = input;
  const under = name === undefined ? undefined : await connectionFor(platform.store, principal, right, name);
  if (under && !usesConnector(under, connector)) {
    throw new InvalidError([problem("connection_id", `that connection uses ${under.spec.connector}, and not ${connector}`)]);
  }
  const source = await catalogSource(platform, project, connector, input.version ?? under?.spec.version);
  checkMayUseTap(platform.policy, principal, source.type, source.spec);
  return overlay(principal, source, under, config);
}

/** Finds what is wrong before anything is dialled. */
async function problemsOf({ platform }: Call, trial: Trial): Promise<Diagnostic[]> {
  const found = [...trial.diagnostics, ...(await secretProblems(platform, trial))];
  return found.filter(isError).map((each) => ({ ...each, path: each.path.replace(/^parameters\.?/, "") }));
}

async function soundTrial(call: Call, input: z.output<typeof discovering>): Promise<Trial> {
  if (input.kind === SINK)
    throw new PenstockError("unimplemented", `The sink ${catalogSink(input.connector).name} discovers nothing.`);
  const trial = await trialFor(call, input, "read");
  refuseErrors((await problemsOf(call, trial)).map((each) => ({ ...each, path: `config.${each.path}` })));
  return trial;
}

export const listCatalog = operation({
  summary: "The built-in connectors, the project's published ones, and the sink.",
  deadlineMs: QUICK_DEADLINE_MS,
  input: () =>
    z.strictObject({
      kind: z.enum([SOURCE, SINK, "CONNECTOR_KIND_UNSPECIFIED"]).optional(),
      page_size: z.int().min(0).max(MAX_PAGE_SIZE).optional(),
      page_token: z
        .string()
        .regex(/^(?:after:[a-z0-9_-]{1,128})?$/, "not a next_page_token")
        .optional(),
    }),
  output: () => z.object({ connectors: z.array(catalogEntry), next_page_token: z.string().describe("Empty on the last page.") }),
  async handle({ platform, project }, { kind, page_size, page_token }) {
    const wanted = kind === "CONNECTOR_KIND_UNSPECIFIED" ? undefined : kind;
    const after = page_token?.replace("after:", "");
    const { items, next } = await list(platform, project, wanted, { limit: page_size || DEFAULT_PAGE_SIZE, after });
    return { connectors: items, next_page_token: next ? `after:${next}` : "" };
  },
});

export const getCatalogEntry = operation({
  summary: "One connector of the catalog.",
  deadlineMs: QUICK_DEADLINE_MS,
  input: () => z.strictObject({ connector: word(), kind, version }),
  output: () => z.object({ connector: catalogEntry }),
  async handle({ platform, project }, { connector, kind, version }) {
    return {
      connector: kind === SINK ? catalogSink(connector) : await sourceEntry(platform, project, connector, version),
    };
  },
});

export const validateConfig = operation({
  summary: "Checks a config, and dials nothing. A bad one is an answer, with every field's error.",
  deadlineMs: QUICK_DEADLINE_MS,
  input: () => configured.extend({ kind }),
  output: () => z.object({ valid: z.boolean(), errors: z.array(z.object({ field: z.string(), message: z.string() })) }),
  async handle(call, input) {
    const sink = input.kind === SINK ? catalogSink(input.connector) : undefined;
    const problems = sink
      ? Object.keys(input.config ?? {}).map((field) => problem(field, `${sink.name} has no such setting`))
      : await problemsOf(call, await trialFor(call, input, "manage"));
    const errors = problems.map(({ path, message, hint }) => ({ field: path, message: hint ? `${message} (${hint})` : message }));
    return { valid: errors.length === 0, errors };
  },
});

export const discoverResources = operation({
  summary: "What a source offers to load. A listing is cached for five minutes, unless `refresh` is set.",
  deadlineMs: QUICK_DEADLINE_MS,
  input: () => discovering,
  output: () =>
    z.object({
      resources: z.array(
        z.object({
          name: z.string(),
          display_name: z.string(),
          is_selectable: z.boolean(),
          primary_key: strings(),
          selector: z.string().describe("The key that chooses it under a connection's `nodes`."),
          metadata: z.record(z.string(), z.string()),
        }),
      ),
    }),
  async handle(call, input) {
    const found = await discover(call.platform, await soundTrial(call, input), input.refresh, call.signal);
    const resources = found.map(({ name, displayName = name, isSelectable = true, primaryKey, metadata = {} }) => {
      return { name, display_name: displayName, is_selectable: isSelectable, primary_key: primaryKey, selector: name, metadata };
    });
    return { resources };
  },
});

export const getResourceColumns = operation({
  summary: "The columns of some resources, with advice on choosing a cursor.",
  deadlineMs: LONG_DEADLINE_MS,
  input: () => discovering.extend({ resources: z.array(word()).min(1).max(MAX_PAGE_SIZE) }),
  output: () => z.object({ resources: z.array(z.object({ name: z.string(), columns: z.array(column) })) }),
  async handle(call, input) {
    const found = await discoverColumns(call.platform, await soundTrial(call, input), input.resources, call.signal);
    return { resources: input.resources.map((name, index) => ({ name, columns: found[index]?.map(columnOf) ?? [] })) };
  },
});
