import { PenstockError } from "../core/errors.ts";

/* What `penstock serve` and CloudFront both tell a browser about the console. */

export interface ConsoleSignIn {
  readonly issuer: string;
  readonly clientId: string;
}

/** The content of `CONFIG_PATH`. */
export interface ConsoleConfig {
  readonly oidc?: ConsoleSignIn;
}

export const CONFIG_PATH = "/config.json";
/** Where the issuer sends the browser back to. */
export const SIGN_IN_PATH = "/signed-in";
/** Where the code in the link of `penstock serve` is traded for a token. */
export const LINK_PATH = "/link";
/** The name of each file in it changes with its content. */
export const ASSETS_PATH = "/assets/";
export const KEEP_FOREVER = "public, max-age=31536000, immutable";

export function signInOrigin(url: string): string {
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return new URL(url).origin;
  throw new PenstockError("invalid_argument", `The OIDC address "${url}" is not a URL, such as https://login.example.com`);
}

/** `signInOrigins` are those of the issuer's discovery document and its token endpoint. */
export function contentSecurityPolicy(signInOrigins: readonly string[]): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "font-src 'self'",
    ["connect-src 'self'", ...signInOrigins].join(" "),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}
