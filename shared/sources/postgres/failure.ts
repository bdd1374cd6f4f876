import { messageOf, PenstockError } from "../../core/errors.ts";
import { type Login, labelOf } from "./server.ts";

export const CONNECT_SECONDS = 15;
export const LOCK_MINUTES = 5;

const LOST = "Nothing of this read was committed. Run it again once the server is back.";

/** By SQLSTATE, or by its class. */
const ADVICE: Readonly<Record<string, string>> = {
  "08": LOST,
  "25006": "Penstock only reads, so a query cannot write.",
  "28": "Check the user and the password, and that pg_hba.conf lets this address in.",
  "3D": "Check the connector's database.",
  "40001": "On a standby, set hot_standby_feedback = on, or raise max_standby_streaming_delay.",
  "42501": "Grant the user USAGE on the schema and SELECT on the table and, for CDC, REPLICATION.",
  "42": "Check the node's table or query.",
  "53300": "Lower the connector's connections, or raise the server's limit.",
  "55006": "Another consumer is reading the slot. Give this connection a slot of its own.",
  "55P03": `Another session held a lock on the table for the limit of ${LOCK_MINUTES} min. Run again when it has ended.`,
  "57P": LOST,
};

function dialAdvice(message: string): string {
  if (/does not support SSL/.test(message)) return "Turn TLS on there or, on a network that you trust, set ssl: false.";
  if (/certificate/i.test(message))
    return "The certificate must name the host. If it is from a private authority, give that in ssl.ca.";
  if (/password/i.test(message)) return "Give the connector a password.";
  return "Check the host and the port, and that a firewall lets this address in.";
}

const sentence = (text: string): string => (/[.?]$/.test(text) ? text : `${text}.`);

/** What a user should read of an error from the server or the socket. */
export function failureOf(cause: unknown, login: Login, stage: "dial" | "read"): PenstockError {
  if (cause instanceof PenstockError) return cause;
  const { severity, code = "", detail } = cause as { severity?: string; code?: string; detail?: string };
  const message = messageOf(cause).replace(/^timeout expired$/, `it gave no answer within ${CONNECT_SECONDS} s`);
  const server = `PostgreSQL at ${labelOf(login)}`;
  let parts: (string | undefined)[];
  if (severity) {
    const advice = ADVICE[code] ?? ADVICE[code.slice(0, 3)] ?? ADVICE[code.slice(0, 2)];
    parts = [`${server} ${stage === "dial" ? "refused the login" : "answered"}: ${message}`, detail, advice];
  } else if (stage === "dial") parts = [`Could not connect to ${server}: ${message}`, dialAdvice(message)];
  else parts = [`The connection to ${server} broke: ${message}`, LOST];
  return new PenstockError("source_failed", parts.flatMap((part) => (part ? sentence(part) : [])).join(" "), { cause });
}
