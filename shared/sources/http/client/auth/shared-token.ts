import { randomUUID } from "node:crypto";
import { PenstockError } from "../../../../core/errors.ts";
import { textOf } from "../../../../core/exact.ts";
import { digest } from "../../../../core/json.ts";
import { valueAt } from "../../../../core/paths.ts";
import { templateRefs } from "../../../../manifest/templates.ts";
import type { Permit } from "../../../../net/limiter/limiter.ts";
import { wait } from "../../../../net/waiting.ts";
import type { Key } from "../../../../ports/store.ts";
import { credentialsKey } from "../../../../secrets/vault.ts";
import type { Context } from "../../../source.ts";
import { baseUrlsOf } from "../origins.ts";
import type { Sent } from "../received.ts";
import { retrying, Transient } from "../retries.ts";
import type { AuthSetup } from "./authorizer.ts";
import { askForToken, InvalidGrant, lacking, type TokenAnswer } from "./token-answer.ts";
import { readTokens, saveTokens, type TokenItem } from "./token-item.ts";
import { renewalTime, type Token } from "./tokens.ts";

/** How a token is asked for, and read from the answer. */
export interface Issuer {
  /** The authenticator as the manifest has it. A token that was issued under other settings is not used. */
  readonly spec: { readonly capture?: Readonly<Record<string, readonly string[]>> };
  /** The refresh token that the user supplied. What it has been rotated to is kept under it. */
  readonly seed?: string;
  /** Says how to get another. */
  readonly cure?: string;
  readonly tokenPath: readonly string[];
  request(refreshToken: string | undefined): Sent | Promise<Sent>;
  ttlSeconds(document: unknown): number;
}

type Kept = {
  readonly settings: string;
  readonly token?: { readonly id: string; readonly values: Readonly<Record<string, string>>; readonly renewAt: number };
  readonly refreshToken?: string;
  /** The one that it replaced, which is tried if the server refuses it. */
  readonly formerRefreshToken?: string;
};

/** What a renewal started from. */
interface Before {
  readonly kept?: Kept;
  readonly sealed?: string;
  readonly refreshToken?: string;
}

const LEASE_MS = 60_000;
const POLL_MS = 100;
/** A captured value that is shorter than this is an id or a name, and no credential. */
const SHORTEST_CAPTURED_SECRET = 16;

/** One token for all workers and runs of a connection, sealed in the store and renewed under a lease. */
export class SharedToken {
  readonly #auth: AuthSetup;
  readonly #issuer: Issuer;
  readonly #key: Key;
  readonly #settings: string;

  constructor(auth: AuthSetup, issuer: Issuer) {
    const { project, connection, parameters } = auth.setup;
    const used = templateRefs(issuer.spec).map(([scope, name = ""]) => (scope === "parameters" ? parameters[name] : null));
    this.#auth = auth;
    this.#issuer = issuer;
    this.#key = credentialsKey(
      project,
      connection,
      issuer.seed ? `token#${digest([project, connection, issuer.seed])}` : "token",
    );
    this.#settings = digest([issuer.spec, used]);
  }

  obtain(context: Context, spent: Token | undefined): Promise<Token> {
    return retrying(this.#auth.setup, context, { attempt: () => this.#attempt(context, spent), identity: () => "token" });
  }

  async #attempt(context: Context, spent: Token | undefined): Promise<Token> {
    const { platform, sealer } = this.#auth.setup;
    const { store, presence } = platform;
    const refused = new Set<string | undefined>();
    for (;;) {
      const item = await readTokens(store, this.#key);
      const { sealed, lease, unansweredAt } = item?.value ?? {};
      const kept = sealed === undefined ? undefined : sealer.open<Kept>(sealed);
      if (kept) this.#hide(kept);
      const token = kept?.settings === this.#settings ? kept.token : undefined;
      if (token && token.id !== spent?.id && token.renewAt > Date.now()) return { ...token };
      if (lease && lease.until > Date.now() && !(await presence.isGone(lease.process))) {
        await wait(POLL_MS, context.pace);
        continue;
      }
      const latest = kept?.refreshToken ?? this.#issuer.seed;
      const refreshToken = refused.has(latest) ? (kept?.formerRefreshToken ?? latest) : latest;
      // The permit comes first, so that the lease never has to outlast a wait for the rate limit.
      const permit = await this.#auth.wire.limiter.acquire(context, true);
      try {
        const mine = { process: presence.id, until: Date.now() + LEASE_MS };
        const asking = { sealed, unansweredAt: unansweredAt ?? Date.now() };
        const version = await store.put<TokenItem>(this.#key, { ...asking, lease: mine }, { ifVersion: item?.version ?? null });
        if (version === undefined) continue;
        const answer = await this.#ask(refreshToken, permit, context).catch(async (error: unknown) => {
          const released = error instanceof Transient ? asking : { sealed, unansweredAt };
          const wasOvertaken = !(await store.put<TokenItem>(this.#key, released, { ifVersion: version }));
          if (!(error instanceof InvalidGrant)) throw error;
          refused.add(refreshToken);
          if (!wasOvertaken && refused.has(kept?.formerRefreshToken ?? latest)) throw this.#lockedOut(error, unansweredAt);
        });
        if (answer) return await this.#keep(answer, { kept, sealed, refreshToken });
      } finally {
        permit.release();
      }
    }
  }

  async #ask(refreshToken: string | undefined, permit: Permit, context: Context): Promise<TokenAnswer> {
    return askForToken(this.#auth, await this.#issuer.request(refreshToken), permit, context);
  }

  #lockedOut(error: InvalidGrant, unansweredAt: number | undefined): PenstockError {
    const { seed, cure } = this.#issuer;
    if (!seed) return error;
    const cause =
      unansweredAt === undefined
        ? "The refresh token has expired or was revoked, so a new one is needed."
        : `The renewal that began at ${new Date(unansweredAt).toISOString()} was cut off, by a killed worker or a broken connection, ` +
          "before its answer was stored. If the server replaced the refresh token then, the replacement is lost and a new one is needed.";
    return new PenstockError("source_failed", `${error.refusal}. ${cause} ${cure}`);
  }

  /** A rotated refresh token is stored even when the rest of the answer is of no use. */
  async #keep(answer: TokenAnswer, before: Before): Promise<Token> {
    const { platform, sealer } = this.#auth.setup;
    const { spec, seed, tokenPath } = this.#issuer;
    const textAt = (path: readonly string[]): string => textOf(valueAt(answer.document, path));
    const earlier = before.kept?.settings === this.#settings ? before.kept.token?.values : undefined;
    const paths = Object.entries({ ...spec.capture, token: tokenPath });
    const values = Object.fromEntries(
      paths.map(([name, path]) => [name, textAt(path) || (name !== "token" && earlier?.[name]) || ""]),
    );
    const missing = paths.findLast(([name]) => values[name] === "");
    const token = {
      id: randomUUID(),
      values,
      renewAt: renewalTime(answer.received.sentAt, this.#issuer.ttlSeconds(answer.document)),
    };
    const refreshToken = seed && (textAt(["refresh_token"]) || before.refreshToken);
    const formerRefreshToken = refreshToken === before.refreshToken ? undefined : before.refreshToken;
    const kept = { settings: this.#settings, token: missing ? undefined : token, refreshToken, formerRefreshToken };
    await saveTokens(platform.store, this.#key, sealer.seal(kept), before.sealed);
    this.#hide({ ...kept, token });
    if (missing) throw lacking(answer, missing[1]);
    return { ...token };
  }

  #hide({ token, refreshToken = "", formerRefreshToken = "" }: Kept): void {
    const { redactor } = this.#auth.setup;
    const inUrls = templateRefs(baseUrlsOf(this.#auth.manifest)).map((reference) => reference.join("."));
    redactor.add(refreshToken);
    redactor.add(formerRefreshToken);
    for (const [name, value] of Object.entries(token?.values ?? {})) {
      if (name === "token" || (value.length >= SHORTEST_CAPTURED_SECRET && !inUrls.includes(`auth.${name}`))) redactor.add(value);
    }
  }
}
