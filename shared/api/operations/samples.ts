import * as z from "zod";
import { validDocuments } from "../../connections/apply.ts";
import { NO_CONNECTION, overlay, type Trial, trialOf } from "../../connections/overlay.ts";
import { carriedOver, type Given } from "../../connections/parameters.ts";
import { connectionFor, may } from "../../connections/permissions.ts";
import { connectorOf } from "../../connections/pin.ts";
import { Plan, subjectOf } from "../../connections/plan.ts";
import { findConnection, type StoredConnection, usesConnector } from "../../connections/stored.ts";
import { runnable } from "../../connections/taps.ts";
import { checkText } from "../../connectors/check-text.ts";
import { refuseErrors } from "../../connectors/invalid.ts";
import type { Document } from "../../manifest/documents.ts";
import { type NodeSample, sample } from "../../runs/sample.ts";
import { connectionName, documentFolder, documentText, parameterValues, word } from "../inputs.ts";
import { type Call, operation } from "../operation.ts";
import { data } from "../outputs.ts";

interface Samples {
  readonly nodes: readonly NodeSample[];
}

function sampleOptions(): { node: z.ZodOptional<z.ZodString>; detail: z.ZodOptional<z.ZodBoolean> } {
  return { node: word().optional(), detail: z.boolean().optional().describe("Gives each request's headers and bodies too.") };
}

function samples(): z.ZodType<Samples> {
  const list = z.array(data());
  const lists = { columns: list, rows: list, filtered: list, rejected: list, requests: list, warnings: z.array(z.string()) };
  return z.object({
    nodes: z.array(
      z.object({ node: z.string(), builtBy: z.enum(["http", "tap"]).optional(), ...lists, error: z.string().optional() }),
    ),
  });
}

async function sampleOf(call: Call, trial: Trial, options: { node?: string; detail?: boolean }): Promise<Samples> {
  refuseErrors(trial.diagnostics);
  return {
    nodes: await sample(call.platform, runnable(call, trial.pinned), { ...options, secrets: trial.secrets, signal: call.signal }),
  };
}

/**
 * The sample is taken under the name that a run of the file would have, so that a refresh token which it rotates is not lost.
 * Somebody else's connection of that name lends it nothing.
 */
async function trialOfFile(call: Call, plan: Plan, subject: Document, given?: Given): Promise<Trial> {
  const { platform, principal } = call;
  const spec = subject.kind === "Connection" ? subject.spec : undefined;
  const connector = await plan.connectorFor(spec ?? { connector: subject.name });
  const stored = await findConnection(platform.store, call.project, subject.name.toLowerCase());
  const isUsable = (connection: StoredConnection): boolean =>
    may(principal, "read", connection) && usesConnector(connection, connector.name);
  const earlier = stored && isUsable(stored) ? stored.spec.parameters : undefined;
  const name = stored && !earlier ? NO_CONNECTION : subject.name.toLowerCase();
  const parameters = spec ? { ...spec.parameters, ...given } : carriedOver(connector, earlier, given);
  return trialOf(principal, name, connector, parameters, earlier, spec?.nodes);
}

export const testDocument = operation({
  summary: "A live sample from an unsaved document: at most 100 records a node. It saves no parameter, table or state.",
  input: () =>
    z.strictObject({
      text: documentText(),
      folder: documentFolder(),
      parameters: parameterValues().optional(),
      connection: connectionName().optional().describe("Lays the parameters over this connection's, with its stored secrets."),
      ...sampleOptions(),
    }),
  output: samples,
  async handle(call, { text, folder, parameters, connection, ...options }) {
    const { platform, principal } = call;
    const under = connection === undefined ? undefined : await connectionFor(platform.store, principal, "read", connection);
    const documents = validDocuments(await checkText(platform.policy, text));
    const subject = subjectOf(documents);
    const plan = await new Plan(platform, principal, folder).addConnectors(documents);
    if (!under) return sampleOf(call, await trialOfFile(call, plan, subject, parameters), options);
    const connector = await plan.connectorFor(subject.kind === "Connection" ? subject.spec : { connector: subject.name });
    return sampleOf(call, overlay(principal, connector, under, parameters), options);
  },
});

export const testConnection = operation({
  summary: "A live sample of a connection's chosen nodes: at most 100 records each. It writes no table and no state.",
  input: () => z.strictObject({ connection: connectionName(), ...sampleOptions() }),
  output: samples,
  async handle(call, { connection, ...options }) {
    const stored = await connectionFor(call.platform.store, call.principal, "read", connection);
    const trial = overlay(call.principal, await connectorOf(call.platform, call.project, stored), stored);
    return sampleOf(call, { ...trial, pinned: { ...trial.pinned, selection: stored.spec.nodes } }, options);
  },
});
