import { bearer, secret } from "../support/documents.ts";
import { reply } from "../support/sandbox.ts";

/** Begins every secret, so that one search finds any of them. */
export const MARKER = "marker-";
export const KEY = `${MARKER}key`;

/**
 * A `login` trades a key for a token. The others are OAuth servers whose refresh tokens rotate: with `grace` the one before
 * works until its successor's access token is used, and with `single use` it is spent at once.
 */
export type SignIn = "login" | "grace" | "single use";

/** The server of a source's tokens. They expire, and can be revoked. */
export class Issuer {
  /** The refresh token that the user has. */
  #given = "";
  #refreshTokens: string[] = [];
  #issued = 0;
  readonly #expiries = new Map<string, number>();
  readonly #signIn: SignIn;

  constructor(signIn: SignIn) {
    this.#signIn = signIn;
    this.consent();
  }

  get parameters() {
    return { Key: KEY, ...(this.#signIn !== "login" && { Refresh: this.#given }) };
  }

  /** The keys of a manifest that signs in here. */
  keys(api) {
    const url = `${api.url}/token`;
    const key = "{{ parameters.Key }}";
    if (this.#signIn === "login") {
      const exchange = { method: "POST", url, body: { key }, tokenPath: ["access_token"] };
      return { parameters: { Key: secret }, authentication: { type: "tokenExchange", exchange, inject: bearer("auth.token") } };
    }
    const client = { clientId: "app", clientSecret: key, refreshToken: "{{ parameters.Refresh }}" };
    return { parameters: { Key: secret, Refresh: secret }, authentication: { type: "oauth2", tokenUrl: url, ...client } };
  }

  /** The user gets a new refresh token. */
  consent(): void {
    this.#given = `${MARKER}refresh-${++this.#issued}`;
    this.#refreshTokens = [this.#given];
  }

  revokeAccess(): void {
    this.#expiries.clear();
  }

  issue({ text }, seconds: number) {
    const given = new URLSearchParams(text).get("refresh_token") ?? "";
    if (this.#signIn !== "login" && !this.#refreshTokens.includes(given)) return reply(400, { error: "invalid_grant", given });
    const [access, refresh] = ["access", "refresh"].map((kind) => `${MARKER}${kind}-${this.#issued + 1}`);
    this.#issued++;
    this.#expiries.set(access, Date.now() + seconds * 1000);
    this.#refreshTokens = this.#signIn === "grace" ? [...this.#refreshTokens, refresh] : [refresh];
    return { access_token: access, expires_in: seconds, ...(this.#signIn !== "login" && { refresh_token: refresh }) };
  }

  accepts({ headers }): boolean {
    const access = headers.authorization?.replace("Bearer ", "") ?? "";
    if ((this.#expiries.get(access) ?? 0) <= Date.now()) return false;
    const successor = this.#refreshTokens.indexOf(access.replace("access", "refresh"));
    if (successor > 0) this.#refreshTokens = this.#refreshTokens.slice(successor);
    return true;
  }
}
