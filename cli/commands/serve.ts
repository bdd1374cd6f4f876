import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createAdaptorServer } from "@hono/node-server";
import { type Command, Option } from "commander";
import { createApp } from "../../shared/api/app.ts";
import { signInOrigin } from "../../shared/api/console.ts";
import { fireSlot } from "../../shared/connections/trigger.ts";
import { messageOf, PenstockError } from "../../shared/core/errors.ts";
import { sweep } from "../../shared/runs/sweep.ts";
import type { Engine } from "../../shared/runs/types.ts";
import { hasConsole, LINK_MINUTES, type OwnerSignIn, ownerSignIn, withConsole } from "../console.ts";
import { examples, wholeNumber } from "../define.ts";
import { UnusableError } from "../failure.ts";
import { openHome } from "../home.ts";
import { watchInterrupts } from "../interrupt.ts";
import { out, say } from "../output/streams.ts";
import { sayOutcome } from "../run/report.ts";
import { action, type Settings } from "../session.ts";

interface Options {
  readonly port: number;
  readonly host: string;
  readonly oidcIssuer?: string;
  readonly oidcAudience?: string;
  readonly oidcTokenOrigin?: string;
  readonly link: boolean;
}

const SWEEP_EVERY_MS = 15_000;
/** How long requests under way get to finish at a stop. */
const GRACE_MS = 5000;

async function listen(engine: Engine, options: Options, owner?: OwnerSignIn): Promise<Server> {
  const { port, host, oidcIssuer: issuer, oidcAudience: audience, oidcTokenOrigin } = options;
  if (!issuer !== !audience) throw new UnusableError("Signing in with OIDC takes both --oidc-issuer and --oidc-audience.");
  if (!host) throw new UnusableError("--host is empty. Give an address; 0.0.0.0 means every one.");
  const oidc = issuer && audience ? { issuer, audience } : undefined;
  const signInOrigins = [issuer, oidcTokenOrigin].flatMap((url) => (url ? signInOrigin(url) : []));
  const config = { oidc: oidc && { issuer: oidc.issuer, clientId: oidc.audience } };
  const app = withConsole(createApp(engine, { oidc, operator: owner?.operator }), config, signInOrigins, owner);
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const message = `Cannot listen on ${host}, port ${port}: ${messageOf(cause)}. Choose another --port or --host.`;
    throw new PenstockError("failed_precondition", message, { cause });
  });
  return server;
}

async function closeOnAbort(server: Server, signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
  say("Stopping. Unfinished runs go on at the next start.");
  await Promise.race([once(server.close(), "close"), sleep(GRACE_MS)]);
}

async function keepSweeping(engine: Engine, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await sweep(engine).catch((error: unknown) => say(`! The sweep failed, and will be repeated: ${messageOf(error)}`, "yellow"));
    await sleep(SWEEP_EVERY_MS, undefined, { signal }).catch(() => undefined);
  }
}

async function serve({ project }: Settings, options: Options): Promise<void> {
  const { engine, platform, runs, work } = openHome({});
  const signal = watchInterrupts();
  const owner = options.link && hasConsole() ? ownerSignIn(project) : undefined;
  const server = await listen(engine, options, owner);
  const { address, family, port } = server.address() as AddressInfo;
  const url = `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
  out(url);
  say("Serving the API and firing schedules. Every call needs a token: penstock token create --role admin");
  if (owner)
    say(`This link signs in to the console as an admin, once, in the next ${LINK_MINUTES} minutes:\n  ${url}/${owner.fragment}`);
  runs.on("ended", sayOutcome);
  await Promise.all([
    closeOnAbort(server, signal),
    work(signal),
    platform.fireSchedules(async (slot) => void (await fireSlot(engine, slot)), signal),
    keepSweeping(engine, signal),
  ]);
}

export function define(command: Command): void {
  command
    .description(
      "Serve the console and the HTTP API over PENSTOCK_HOME, work its runs and fire its schedules. It prints its URL.",
    )
    .option("--port <number>", "0 picks a free one", wholeNumber(0, 65_535), 8080)
    .option("--host <address>", "the address to bind", "127.0.0.1")
    .addOption(new Option("--oidc-issuer <url>", "accept members' tokens from this issuer").env("PENSTOCK_OIDC_ISSUER"))
    .addOption(new Option("--oidc-audience <id>", "the audience that those tokens must name").env("PENSTOCK_OIDC_AUDIENCE"))
    .option("--oidc-token-origin <url>", "where the issuer's token endpoint is, if not on the issuer's own host")
    .option("--no-link", "make no link that signs in to the console, as for a server whose output others watch")
    .action(action(serve));
  examples(command, ["serve --port 8080", "serve --oidc-issuer https://login.example.com --oidc-audience penstock"]);
}
