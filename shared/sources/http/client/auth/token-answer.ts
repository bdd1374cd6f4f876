import { PenstockError } from "../../../../core/errors.ts";
import { isRecord, parseJson, textOf } from "../../../../core/exact.ts";
import { valueAt } from "../../../../core/paths.ts";
import type { Permit } from "../../../../net/limiter/limiter.ts";
import type { Context } from "../../../source.ts";
import type { Received, Sent } from "../received.ts";
import { isTransientStatus, Transient } from "../retries.ts";
import type { AuthSetup } from "./authorizer.ts";

/** Together they stay under the lease on a token. */
const TIMEOUTS = { connectMs: 10_000, headersMs: 30_000, idleMs: 10_000 };
const TOKEN_KEYS = ["access_token", "refresh_token", "id_token"];
const ERROR_KEYS = ["error", "error_description", "errors", "message"];

export interface TokenAnswer {
  readonly received: Received;
  readonly document: unknown;
}

/** The server does not honour the code or the refresh token that it was given. */
export class InvalidGrant extends PenstockError {
  readonly refusal: string;

  constructor(refusal: string) {
    super("source_failed", `${refusal}. The grant has expired or was revoked: enter a new one.`);
    this.refusal = refusal;
  }
}

/** The answer may hold a token at some other path, so only its keys and its complaints are shown. */
export function lacking({ received, document }: TokenAnswer, path: readonly string[]): PenstockError {
  const keys = isRecord(document) ? Object.keys(document).join(", ") : "";
  const complaints = ERROR_KEYS.map((key) => textOf(valueAt(document, [key]))).filter(Boolean);
  const said = [`there is nothing at ${path.join(".")}; its keys are ${keys || "none"}`, ...complaints].join("; ");
  return new PenstockError("source_failed", `The token request ${received.describe(said)}`);
}

/** One try of a token request. It is never abandoned, since the server may have spent the refresh token on it. */
export async function askForToken(
  { setup, wire }: AuthSetup,
  sent: Sent,
  permit: Permit,
  context: Context,
): Promise<TokenAnswer> {
  const received = await wire.send(sent, permit, context, { once: true, timeouts: TIMEOUTS });
  const { reply } = received;
  await reply.body.dispose();
  received.report(context.observer, true);
  if (isTransientStatus(reply.status)) throw new Transient(`The token request ${received.describe()}`, reply);
  if (!received.isSuccess) {
    const moved = reply.headers.location && `it has moved to ${reply.headers.location}, and a token request follows no redirect`;
    const refusal = `The token request ${received.describe(moved)}`;
    throw received.text().includes("invalid_grant") ? new InvalidGrant(refusal) : new PenstockError("source_failed", refusal);
  }
  let document: unknown;
  try {
    document = parseJson(received.text());
  } catch {
    throw new Transient(`The token request ${received.describe("its body is not JSON")}`);
  }
  for (const key of TOKEN_KEYS) setup.redactor.add(textOf(valueAt(document, [key])));
  return { received, document };
}
