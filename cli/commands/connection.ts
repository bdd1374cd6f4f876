import type { Command } from "commander";
import type { ListItem } from "../../shared/api/client.ts";
import { subcommand } from "../define.ts";
import { type Limit, limitOption, printPages } from "../list.ts";
import type { Columns } from "../output/grid.ts";
import { printDone, printItem } from "../output/print.ts";
import { out } from "../output/streams.ts";
import { moment } from "../output/text.ts";
import { type Session, withSession } from "../session.ts";
import { defineAuthorize } from "./connection-authorize.ts";
import { defineSaving } from "./connection-save.ts";

export const CONNECTION_COLUMNS: Columns<ListItem<"listConnections">> = {
  NAME: ({ name }) => name,
  CONNECTOR: ({ connector }) => connector,
  PINNED: ({ version }) => version,
  HEALTH: ({ health }) => health,
  LOADED: ({ loadedAt }) => moment(loadedAt),
  SCHEDULE: ({ schedule }) => schedule,
  NEXT: ({ paused, nextRunAt }) => (paused ? "paused" : moment(nextRunAt)),
  SCOPES: ({ scopes }) => scopes.join(","),
};

function list(session: Session, limit: Limit): Promise<void> {
  return printPages(session, "listConnections", limit, CONNECTION_COLUMNS);
}

async function get({ client, format }: Session, connection: string): Promise<void> {
  const { recentRuns, mayRead, mayManage, ...settings } = await client.call("getConnection", { connection });
  await printItem(format, format ? { ...settings, recentRuns, mayRead, mayManage } : settings);
}

async function pause({ client, format }: Session, connection: string): Promise<void> {
  const paused = await client.call("pauseConnection", { connection });
  await printDone(format, paused, `The schedule of ${paused.name} is paused. Manual runs still start.`);
}

async function resume({ client, format }: Session, connection: string): Promise<void> {
  const resumed = await client.call("resumeConnection", { connection });
  const next = resumed.nextRunAt ? `Its next run is at ${moment(resumed.nextRunAt)}.` : "It has no schedule.";
  await printDone(format, resumed, `The connection ${resumed.name} is resumed. ${next}`);
}

async function webhookKey({ client, format }: Session, connection: string): Promise<void> {
  const found = await client.call("getWebhookKey", { connection });
  if (format) await printItem(format, found);
  else out(found.key);
}

async function remove({ client, format }: Session, connection: string, options: { dropTables?: boolean }): Promise<void> {
  const result = await client.call("deleteConnection", { connection, ...options });
  await printDone(
    format,
    result,
    `The connection ${connection} is deleted, and its tables ${options.dropTables ? "too" : "are kept"}.`,
  );
}

export function define(command: Command): void {
  const add = (usage: string, summary: string, example: string): Command =>
    subcommand(command, usage, summary, `connection ${example}`);
  limitOption(add("list", "List the connections, with their health and next run", "list")).action(withSession(list));
  add("get <name>", "Show a connection, with its secrets masked", "get shop").action(withSession(get));
  defineSaving(command);
  defineAuthorize(command);
  add("pause <name>", "Stop its schedule", "pause shop").action(withSession(pause));
  add("resume <name>", "Start its schedule again", "resume shop").action(withSession(resume));
  add("webhook-key <name>", "Print the key that signs its webhook's deliveries", "webhook-key shop").action(
    withSession(webhookKey),
  );
  add("delete <name>", "Delete it, with its secrets and state; its tables stay", "delete shop")
    .option("--drop-tables", "delete its tables and dead letters too")
    .action(withSession(remove));
}
