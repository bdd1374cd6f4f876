// Who is signed in. It is kept in the browser's storage, so that every tab shares it.
import { CONFIG_PATH, type ConsoleConfig, LINK_PATH, SIGN_IN_PATH } from "../../shared/api/console.ts";
import { messageOf } from "../../shared/core/errors.ts";

export interface Session {
  readonly token?: string;
  readonly project?: string;
  /** The token is the issuer's, which may renew it. */
  readonly fromIssuer?: boolean;
  /** Why the token is no good any more, or why signing in failed. */
  readonly refusal?: string;
}

const KEY = "penstock-session";
const SPENT_LINK = "The link has been used, or is too old. Start penstock serve again for a new one, or paste a token.";
const listeners = new Set<() => void>();
const stored = (): Session => JSON.parse(localStorage.getItem(KEY) ?? "{}");
let session = stored();
let config: Promise<ConsoleConfig> | undefined;

function announce(next: Session): void {
  session = next;
  for (const listener of listeners) listener();
}

export const currentSession = (): Session => session;

export function watchSession(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function setSession(next: Session): void {
  localStorage.setItem(KEY, JSON.stringify({ ...next, refusal: undefined }));
  announce(next);
}

export function consoleConfig(): Promise<ConsoleConfig> {
  config ??= fetch(CONFIG_PATH).then((response) => response.json());
  return config;
}

export async function signOut(): Promise<void> {
  if (session.fromIssuer) await (await import("./oidc.ts")).forgetSignIn();
  localStorage.setItem(KEY, JSON.stringify({ project: session.project }));
  location.assign("/");
}

async function redeem(code: string): Promise<string | undefined> {
  const response = await fetch(LINK_PATH, { method: "POST", headers: { authorization: `Bearer ${code}` } });
  return (await response.json()).token;
}

async function takeLink(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [code, given] = [fragment.get("link"), fragment.get("token")];
  if (!code && !given) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  const token = code ? await redeem(code).catch(() => undefined) : given;
  if (token) setSession({ token, project: fragment.get("project") ?? undefined });
  else if (!session.token) announce({ ...session, refusal: SPENT_LINK });
}

/** Takes a token from the address, or finishes a sign-in at the issuer, and leaves neither in the address bar. */
export async function startSession(): Promise<void> {
  addEventListener("storage", ({ key }) => key === KEY && announce(stored()));
  addEventListener("hashchange", takeLink);
  await takeLink();
  if (location.pathname !== SIGN_IN_PATH) return;
  const callback = location.href;
  history.replaceState(null, "", "/");
  try {
    history.replaceState(null, "", await (await import("./oidc.ts")).finishSignIn(callback));
  } catch (error) {
    announce({ ...session, refusal: `Signing in failed: ${messageOf(error)}` });
  }
}
