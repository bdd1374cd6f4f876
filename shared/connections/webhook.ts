import { createHmac } from "node:crypto";
import { PenstockError } from "../core/errors.ts";
import type { Platform } from "../ports/platform.ts";
import { appendLog, logLine } from "../runs/log.ts";
import type { Run } from "../runs/types.ts";
import { findConnection } from "./stored.ts";
import { KEY_PREFIX, type Target, targetOf } from "./webhook-target.ts";

const ATTEMPTS = 3;
const TIMEOUT_MS = 5000;
const RETRY_MS = 250;

/** The headers of Standard Webhooks. */
function signed(key: string, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const hmac = createHmac("sha256", Buffer.from(key.slice(KEY_PREFIX.length), "base64"));
  const signature = hmac.update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** Why the message did not arrive, and whether another try could help. */
async function deliver(
  { policy }: Platform,
  { url, key }: Target,
  id: string,
  body: string,
): Promise<{ why: string; retry: boolean } | undefined> {
  const { guardedFetch } = await import("../net/fetch.ts");
  const headers = { "content-type": "application/json", ...signed(key, id, body) };
  try {
    const { status } = await guardedFetch(policy, { method: "POST", url, headers, body, timeoutMs: TIMEOUT_MS });
    return status >= 200 && status < 300 ? undefined : { why: `It answered ${status}.`, retry: status === 429 || status >= 500 };
  } catch (error) {
    if (!(error instanceof PenstockError)) throw error;
    return { why: error.message, retry: error.code === "source_failed" || error.code === "deadline_exceeded" };
  }
}

/** Tells the connection's webhook of a run that has ended. A failure goes in the run's log, and changes nothing else. */
export async function notifyWebhook(platform: Platform, project: string, run: Run): Promise<void> {
  const connection = await findConnection(platform.store, project, run.connection);
  const webhook = connection?.spec.webhook;
  if (!webhook || run.startedAt < connection.since || (webhook.on === "bad" && run.status === "Completed")) return;
  const target = await targetOf(platform, project, connection);
  if (!target) return;
  const text = `The run ${run.id} of ${run.connection} ended as ${run.status}: ${run.out} rows out, ${run.deadLetters} dead letters.`;
  const body = JSON.stringify({ event: "run.ended", project, text, run });
  let failure = await deliver(platform, target, run.id, body);
  for (let attempt = 1; failure?.retry && attempt < ATTEMPTS; attempt++) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * 4 ** (attempt - 1)));
    failure = await deliver(platform, target, run.id, body);
  }
  if (!failure) return;
  const line = logLine("warn", `The webhook was not told of this run. ${failure.why}`);
  await appendLog(platform, { project, connection: run.connection, run: run.id }, [line]);
}
