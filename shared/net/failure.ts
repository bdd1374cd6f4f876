import { messageOf, PenstockError } from "../core/errors.ts";
import { Pause } from "../core/pause.ts";

/** No whole answer came. The message completes "GET url: …". */
export class NetworkError extends Error {
  /** False when another try would meet the same: an unknown host, a bad certificate. */
  readonly isTransient: boolean;

  constructor(message: string, isTransient = true, options?: ErrorOptions) {
    super(message, options);
    this.isTransient = isTransient;
  }
}

export const MAX_HEADER_BYTES = 128 * 1024;

const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection broke",
  EPIPE: "the connection broke",
  ERR_STREAM_PREMATURE_CLOSE: "the connection broke",
  ETIMEDOUT: "the connection timed out",
  EAI_AGAIN: "the host's name could not be looked up",
};
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|SELF_SIGNED/;

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? "";
}

/** A socket's error in a user's words. Errors that already have a meaning pass through. */
export function asNetworkError(cause: unknown): Error {
  if (cause instanceof NetworkError || cause instanceof PenstockError || cause instanceof Pause) return cause;
  const code = codeOf(cause);
  if (code === "ENOTFOUND") return new NetworkError("the host was not found; check its spelling", false, { cause });
  if (code === "HPE_HEADER_OVERFLOW") {
    return new NetworkError(`the answer's headers are over the limit of ${MAX_HEADER_BYTES / 1024} KB`, false, { cause });
  }
  if (BAD_CERTIFICATE.test(code)) {
    const advice = "for a private authority, set NODE_EXTRA_CA_CERTS";
    return new NetworkError(`its certificate is not trusted (${messageOf(cause)}); ${advice}`, false, { cause });
  }
  return new NetworkError(CAUSES[code] ?? (messageOf(cause).trim() || code), true, { cause });
}
