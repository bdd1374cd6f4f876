import * as z from "zod";
import { eachLetterConnection, letterConnections, pageOfLetters } from "../../connections/letters.ts";
import { connectionFor, requireData } from "../../connections/permissions.ts";
import { pin } from "../../connections/pin.ts";
import { runnable } from "../../connections/taps.ts";
import { InvalidError, problem } from "../../connectors/invalid.ts";
import { PenstockError } from "../../core/errors.ts";
import type { Page } from "../../core/page.ts";
import { startRun } from "../../runs/start.ts";
import type { Run } from "../../runs/types.ts";
import { countLetters, type DeadLetter, discardLetters, type LetterGroup, letterIds, listLetters } from "../../tables/letters.ts";
import { connectionName, paging, word } from "../inputs.ts";
import { MAX_PAGE_SIZE } from "../limits.ts";
import { type Call, operation } from "../operation.ts";
import { data, instant, pageOf, run } from "../outputs.ts";

const reason = z.enum(["MalformedSource", "CastFailed", "MissingKey", "DuplicateKey", "ValidationFailed"]);

const filter = z.strictObject({
  connection: connectionName().optional(),
  node: word().optional(),
  reason: reason.optional(),
  field: z.string().max(1000).optional().describe("Empty for the letters that name no field."),
  run: word().optional(),
});

const choice = filter.extend({ ids: z.array(word()).min(1).max(MAX_PAGE_SIZE).optional() });

function letter(): z.ZodType<DeadLetter> {
  const optional = z.string().optional();
  return z.object({
    id: z.string(),
    runId: z.string(),
    connection: z.string(),
    node: z.string(),
    account: optional,
    reason,
    field: optional,
    message: z.string(),
    record: data(),
    applied: z.int().describe("How many transformations the record has had, or -1 for a typed row."),
    scope: data(),
    window: optional,
    partition: optional,
    fetchedAt: instant(),
  });
}

function notFound(id: string): PenstockError {
  return new PenstockError("not_found", `There is no open dead letter ${id} that you may read. See: penstock dlq list`);
}

/** The chosen letters' ids, by connection and node. Every id that was given must be found. */
async function chosen(
  { platform, principal, project }: Call,
  input: z.output<typeof choice>,
): Promise<Map<string, Record<string, string[]>>> {
  if (!input.ids && !input.connection) throw new InvalidError([problem("ids", "give ids, or a connection")]);
  const missing = new Set(input.ids);
  const found = new Map<string, Record<string, string[]>>();
  for await (const connection of eachLetterConnection(platform, principal, input.connection)) {
    const nodes = await letterIds(platform, { ...input, project, connection });
    if (nodes.length > 0) found.set(connection, Object.fromEntries(nodes));
    for (const [, ids] of nodes) for (const id of ids) missing.delete(id);
  }
  const [absent] = missing;
  if (absent !== undefined) throw notFound(absent);
  return found;
}

export const listDeadLetters = operation({
  summary: "The open dead letters that the caller may read, by connection, with their raw records.",
  input: () => filter.extend(paging()),
  output: () => pageOf(letter()),
  handle: ({ platform, principal }, { limit, after, ...wanted }) => pageOfLetters(platform, principal, wanted, { limit, after }),
});

export const getDeadLetter = operation({
  summary: "One open dead letter.",
  input: () => z.strictObject({ id: word(), connection: connectionName().optional() }),
  output: letter,
  async handle({ platform, principal, project }, { id, connection }) {
    for await (const name of eachLetterConnection(platform, principal, connection)) {
      const [found] = (await listLetters(platform, { project, connections: [name], ids: [id], limit: 1 })).letters;
      if (found) return found;
    }
    throw notFound(id);
  },
});

export const groupDeadLetters = operation({
  summary: "How many dead letters are open, by connection, node, reason and field. `limit` counts connections.",
  input: () => filter.extend(paging()),
  output: () =>
    pageOf(z.object({ connection: z.string(), node: z.string(), reason, field: z.string().optional(), count: z.int() })),
  async handle({ platform, principal, project }, { limit, after, connection, ...wanted }): Promise<Page<LetterGroup>> {
    const { items: connections, next } = await letterConnections(platform, principal, connection, { limit, after });
    return { items: await countLetters(platform, { project, connections, ...wanted }), next };
  },
});

export const replayDeadLetters = operation({
  summary:
    "Starts a run, for each connection, that passes the stored records through its present version. The source is not asked.",
  input: () => choice,
  output: () => z.object({ runs: z.array(run()) }),
  async handle(call, input) {
    const { engine, platform, principal, project } = call;
    const requests = [];
    for (const [name, replay] of await chosen(call, input)) {
      const pinned = await pin(platform, project, await connectionFor(platform.store, principal, "read", name));
      requests.push({ ...runnable(call, pinned), trigger: "replay" as const, replay });
    }
    const runs: Run[] = [];
    for (const request of requests) {
      const started = await startRun(engine, request);
      await call.audit(`replayed dead letters of the connection ${request.connection}, in the run ${started.id}`);
      runs.push(started);
    }
    return { runs };
  },
});

export const discardDeadLetters = operation({
  summary: "Closes dead letters without loading them.",
  input: () => choice,
  output: () => z.object({ discarded: z.int() }),
  async handle(call, input) {
    const { connection: only, ...wanted } = input;
    if (only) await requireData(call.platform.store, call.principal, only);
    let discarded = 0;
    for (const connection of only && !input.ids ? [only] : (await chosen(call, input)).keys()) {
      const count = await discardLetters(call.platform, call.project, connection, wanted);
      await call.audit(`discarded ${count} dead letters of the connection ${connection}`);
      discarded += count;
    }
    return { discarded };
  },
});
