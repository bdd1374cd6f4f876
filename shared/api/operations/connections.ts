import * as z from "zod";
import { applyPlan, validDocuments } from "../../connections/apply.ts";
import { connectionFor } from "../../connections/permissions.ts";
import { Plan } from "../../connections/plan.ts";
import { editSpec } from "../../connections/save.ts";
import { nextSlots } from "../../connections/slots.ts";
import { connectionsPartition, getConnection as getStored, type StoredConnection } from "../../connections/stored.ts";
import { type ConnectionDetail, type ConnectionSummary, detailOf, HEALTH, summaryOf } from "../../connections/view.ts";
import { targetOf } from "../../connections/webhook-target.ts";
import { problem, refuseErrors } from "../../connectors/invalid.ts";
import { PenstockError } from "../../core/errors.ts";
import { type Page, readPage } from "../../core/page.ts";
import { mapParallel } from "../../core/parallel.ts";
import { Report } from "../../manifest/diagnostics.ts";
import { checkDocument } from "../../manifest/documents.ts";
import { envelope } from "../../manifest/envelope.ts";
import { checkSchedule, scheduleKeys } from "../../manifest/schedule.ts";
import { RUN_STATUSES } from "../../runs/types.ts";
import { connectionName, paging, revision, scopes } from "../inputs.ts";
import { type Call, operation } from "../operation.ts";
import { diagnostics, instant, nothing, pageOf, strings, trigger } from "../outputs.ts";

const { spec } = envelope.options[1].shape;
const named = z.strictObject({ connection: connectionName() });

const summary = z.object({
  name: z.string(),
  connector: z.string(),
  version: z.int().optional().describe("The version that it is pinned to."),
  scopes: strings(),
  ...scheduleKeys,
  paused: z.boolean(),
  revision: z.int(),
  updatedAt: instant(),
  health: z.enum(HEALTH),
  loadedAt: instant().optional(),
  nextRunAt: instant().optional(),
  recentRuns: z.array(
    z.object({
      id: z.string(),
      status: z.enum(RUN_STATUSES),
      trigger: trigger(),
      startedAt: instant(),
      endedAt: instant().optional(),
      out: z.int(),
      deadLetters: z.int(),
    }),
  ),
  mayRead: z.boolean(),
  mayManage: z.boolean(),
});

const detail = summary.extend({
  spec: spec.optional(),
  activeVersion: z.int().optional(),
  problem: z.string().optional(),
  nextRuns: z.array(instant()),
});

async function setPaused(
  { platform, principal, project, audit }: Call,
  name: string,
  paused: boolean,
): Promise<ConnectionDetail> {
  await connectionFor(platform.store, principal, "manage", name);
  const connection = await editSpec(platform, project, name, (settings) =>
    Boolean(settings.paused) === paused ? undefined : { ...settings, paused: paused || undefined },
  );
  await audit(`${paused ? "paused" : "resumed"} the connection ${name}`);
  return detailOf(platform, principal, connection);
}

export const listConnections = operation({
  summary: "The project's connections, by name, with their health, freshness and next run.",
  input: () =>
    z.strictObject({ ...paging(), runs: z.int().min(1).max(30).default(1).describe("How many recent runs to give with each.") }),
  output: () => pageOf(summary),
  async handle({ platform, principal, project }, { runs, ...page }): Promise<Page<ConnectionSummary>> {
    const { items, next } = await readPage<StoredConnection>(platform.store, connectionsPartition(project), page);
    const present = items.filter(({ deleting }) => !deleting);
    return { items: await mapParallel(present, 16, (connection) => summaryOf(platform, principal, connection, runs)), next };
  },
});

export const getConnection = operation({
  summary: "A connection. Its `spec` is given to a caller who may manage it, with secrets masked.",
  input: () => named,
  output: () => detail,
  async handle({ platform, principal, project }, { connection }) {
    return detailOf(platform, principal, await getStored(platform.store, project, connection));
  },
});

export const saveConnection = operation({
  summary: "Creates or replaces a connection. A value typed into a secret parameter moves to the secret store.",
  input: () => named.extend({ scopes: scopes(), spec: spec.loose(), revision: revision().optional() }),
  output: () => detail.extend({ warnings: diagnostics() }),
  async handle(call, { connection: name, scopes, spec, revision }) {
    const { platform, principal, project } = call;
    const checked = await checkDocument({ apiVersion: "penstock/v1", kind: "Connection", metadata: { name, scopes }, spec });
    const plan = new Plan(platform, principal);
    for (const document of validDocuments({ ...checked, unreadable: false })) {
      if (document.kind === "Connection")
        plan.diagnostics.push(...(await plan.addConnection({ name, scopes, spec: document.spec, revision })));
    }
    const { warnings } = await applyPlan(call, plan, checked.diagnostics);
    return { ...(await detailOf(platform, principal, await getStored(platform.store, project, name))), warnings };
  },
});

export const deleteConnection = operation({
  summary: "Deletes a connection with its secrets, state and schedule. Its tables and dead letters stay, unless `dropTables`.",
  input: () => named.extend({ dropTables: z.boolean().default(false) }),
  output: nothing,
  async handle({ platform, principal, audit }, { connection, dropTables }) {
    const { removeConnection } = await import("../../connections/remove.ts");
    await removeConnection(platform, principal, connection, dropTables);
    await audit(`deleted the connection ${connection}, and ${dropTables ? "dropped" : "kept"} its tables`);
    return {};
  },
});

export const pauseConnection = operation({
  summary: "Stops a connection's schedule. Manual runs still start.",
  input: () => named,
  output: () => detail,
  handle: (call, { connection }) => setPaused(call, connection, true),
});

export const resumeConnection = operation({
  summary: "Starts a connection's schedule again, from its next slot.",
  input: () => named,
  output: () => detail,
  handle: (call, { connection }) => setPaused(call, connection, false),
});

export const getWebhookKey = operation({
  summary: "The key that signs the deliveries of a connection's webhook.",
  input: () => named,
  output: () => z.object({ key: z.string() }),
  async handle({ platform, principal, project }, { connection }) {
    await connectionFor(platform.store, principal, "read", connection);
    const target = await targetOf(platform, project, await getStored(platform.store, project, connection));
    if (target) return { key: target.key };
    throw new PenstockError(
      "failed_precondition",
      `The connection ${connection} has no webhook. Give it one with --webhook URL.`,
    );
  },
});

export const previewSchedule = operation({
  summary: "The next times at which a schedule would run.",
  input: () => z.strictObject({ ...scheduleKeys, count: z.int().min(1).max(50).default(5) }).required({ schedule: true }),
  output: () => z.object({ times: z.array(instant()) }),
  async handle(_, { count, ...timing }) {
    const report = new Report();
    await checkSchedule(timing, report);
    refuseErrors(
      report.problems.map(({ severity, path, message, hint }) => ({ ...problem(path.join("."), message, hint), severity })),
    );
    return { times: nextSlots(timing, Date.now(), count).map((slot) => new Date(slot).toISOString()) };
  },
});
