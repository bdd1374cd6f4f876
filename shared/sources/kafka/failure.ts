import { PenstockError } from "../../core/errors.ts";

export const TIMEOUTS = { connectTimeout: 10_000, requestTimeout: 60_000 };

interface Cause extends Error {
  readonly code?: string;
  /** Of an error that the broker answered with. */
  readonly apiId?: string;
  readonly canRetry?: boolean;
  readonly errors?: readonly Cause[];
}

function causesOf(error: unknown): Cause[] {
  if (!(error instanceof Error)) return [];
  return [error, ...causesOf(error.cause), ...((error as Cause).errors ?? []).flatMap(causesOf)];
}

/** Kafka's name for the error that the broker answered with. */
export function refusalIn(error: unknown): string | undefined {
  return causesOf(error).find(({ apiId }) => apiId)?.apiId;
}

export interface Failure {
  readonly error: PenstockError;
  /** A leader may have moved, or a connection dropped. */
  readonly mayPass: boolean;
}

/** Says what went wrong with a broker, and what to do. */
export function failureOf(cause: unknown, broker: string, topic = "asked for"): Failure {
  if (cause instanceof PenstockError) return { error: cause, mayPass: false };
  const causes = causesOf(cause);
  const root = causes.at(-1);
  const refusal = causes.find(({ apiId }) => apiId);
  const failure = (message: string, mayPass = false): Failure => ({
    error: new PenstockError("source_failed", message, { cause }),
    mayPass,
  });
  if (refusal?.apiId === "UNKNOWN_TOPIC_OR_PARTITION") {
    return failure(`The broker ${broker} has no topic ${topic}. Check its name, or create it.`, true);
  }
  if (refusal?.apiId === "TOPIC_AUTHORIZATION_FAILED") {
    return failure(`The broker ${broker} does not let this user read the topic ${topic}. Grant it Describe and Read.`);
  }
  if (refusal?.apiId === "UNSUPPORTED_SASL_MECHANISM" || refusal?.apiId === "ILLEGAL_SASL_STATE") {
    return failure(`The broker ${broker} does not offer this SASL mechanism on this port. Check sasl.mechanism.`);
  }
  if (causes.some(({ code }) => code === "PLT_KFK_AUTHENTICATION") && root?.code !== "PLT_KFK_NETWORK") {
    return failure(`The broker ${broker} refused the login. Check sasl.username, sasl.password and sasl.mechanism.`);
  }
  if (refusal)
    return failure(`The broker ${broker} answered ${refusal.apiId} for the topic ${topic}: ${refusal.message}`, refusal.canRetry);
  if (/CERT|SELF_SIGNED|UNABLE_TO_|^ERR_(?:TLS|SSL|OSSL)/.test(root?.code ?? "")) {
    const advice = "Check ssl: a private authority's certificate goes in ssl.ca, and a port without TLS needs ssl: false";
    return failure(`TLS with the broker ${broker} failed (${root?.code}). ${advice}.`);
  }
  const advice = "Check that it is up, and that ssl and sasl are what this port expects";
  const why = root?.message
    .replace(/\.$/, "")
    .replace(/^Request timed out$/, `it gave no answer within ${TIMEOUTS.requestTimeout / 1000} s`)
    .replace(/^Connection to .* timed out$/, `it was not made within ${TIMEOUTS.connectTimeout / 1000} s`);
  return failure(`The connection to the broker ${broker} failed: ${why}. ${advice}.`, true);
}
