// The web console's files, served in front of the API.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { type Context, Hono } from "hono";
import { TOKEN_PREFIX } from "../shared/access/tokens.ts";
import {
  ASSETS_PATH,
  CONFIG_PATH,
  type ConsoleConfig,
  contentSecurityPolicy,
  KEEP_FOREVER,
  LINK_PATH,
} from "../shared/api/console.ts";

export interface OwnerSignIn {
  /** The fragment of the link. A browser never sends a fragment, so no proxy logs it. */
  readonly fragment: string;
  /** Gives a token for the link's code, once. */
  redeem(context: Context): string | undefined;
  /** Names the caller that holds that token. */
  operator(context: Context): string | undefined;
}

/** Beside dist/cli, where this code is bundled. */
const FOLDER = fileURLToPath(new URL("../web", import.meta.url));
const API_PATH = /^\/(v1|health)(\/|$)/;
export const LINK_MINUTES = 5;
const SIGN_IN_HOURS = 12;

export function hasConsole(): boolean {
  return existsSync(`${FOLDER}/index.html`);
}

function isBearer({ req }: Context, secret: string): boolean {
  const hashOf = (text = ""): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hashOf(req.header("authorization")), hashOf(`Bearer ${secret}`));
}

/**
 * Signs in whoever started the server. Its output may be kept, so the link holds only a code that is soon of no use. The token is
 * stored nowhere, and ends with the process at the latest.
 */
export function ownerSignIn(project?: string): OwnerSignIn {
  const code = randomBytes(32).toString("hex");
  const token = TOKEN_PREFIX + randomBytes(32).toString("hex");
  let codeEndsAt = Date.now() + LINK_MINUTES * 60_000;
  let tokenEndsAt = 0;
  return {
    fragment: `#${new URLSearchParams({ link: code, ...(project && { project }) })}`,
    redeem(context) {
      if (Date.now() >= codeEndsAt || !isBearer(context, code)) return undefined;
      [codeEndsAt, tokenEndsAt] = [0, Date.now() + SIGN_IN_HOURS * 3_600_000];
      return token;
    },
    operator: (context) => (Date.now() < tokenEndsAt && isBearer(context, token) ? "local" : undefined),
  };
}

export function withConsole(api: Hono, config: ConsoleConfig, signInOrigins: readonly string[], owner?: OwnerSignIn): Hono {
  const app = new Hono();
  app.use(async (context, next) => {
    const { path, raw } = context.req;
    if (API_PATH.test(path)) return api.fetch(raw);
    await next();
    context.header("content-security-policy", contentSecurityPolicy(signInOrigins));
    context.header("x-content-type-options", "nosniff");
    context.header("referrer-policy", "no-referrer");
    context.header("cache-control", context.res.ok && path.startsWith(ASSETS_PATH) ? KEEP_FOREVER : "no-cache");
  });
  app.post(LINK_PATH, (context) => context.json({ token: owner?.redeem(context) }));
  if (!hasConsole()) return app.get("*", ({ text }) => text("The console is not built. Build it with: npm run build:web", 404));
  app.get(CONFIG_PATH, ({ json }) => json(config));
  app.get("*", serveStatic({ root: FOLDER }));
  app.get(`${ASSETS_PATH}*`, ({ notFound }) => notFound());
  return app.get("*", serveStatic({ root: FOLDER, path: "index.html" }));
}
