// A webhook's URL often holds a token, so it is kept sealed beside the key that signs its deliveries.
import { randomBytes } from "node:crypto";
import { problem } from "../connectors/invalid.ts";
import type { Diagnostic } from "../manifest/documents.ts";
import type { Platform } from "../ports/platform.ts";
import { MASK } from "../secrets/references.ts";
import { projectSealer } from "../secrets/sealer.ts";
import type { Settings, StoredConnection } from "./stored.ts";

export type Target = { readonly url: string; readonly key: string };

export interface SettledWebhook extends Pick<Settings, "webhook">, Pick<StoredConnection, "sealedWebhook"> {
  readonly diagnostics?: readonly Diagnostic[];
}

/** As the Standard Webhooks libraries take a key: this, and then its bytes in base64. */
export const KEY_PREFIX = "whsec_";

export async function targetOf(platform: Platform, project: string, connection?: StoredConnection): Promise<Target | undefined> {
  const sealed = connection?.sealedWebhook;
  return sealed === undefined ? undefined : (await projectSealer(platform, project)).open<Target>(sealed);
}

/** The webhook as it is stored and shown. A URL that comes back masked keeps the one that is stored. */
export async function settleWebhook(
  platform: Platform,
  project: string,
  given: Settings["webhook"],
  earlier: StoredConnection | undefined,
): Promise<SettledWebhook> {
  if (!given) return {};
  const webhook = { ...given, url: `${new URL(given.url).origin}/${MASK}` };
  const kept = { webhook, sealedWebhook: earlier?.sealedWebhook };
  if (given.url === earlier?.spec.webhook?.url) return kept;
  if (given.url.includes(MASK)) {
    return {
      webhook,
      diagnostics: [problem("spec.webhook.url", "this masks a URL that is not stored here", "enter the whole URL")],
    };
  }
  const before = await targetOf(platform, project, earlier);
  if (before?.url === given.url) return kept;
  const key = before?.key ?? KEY_PREFIX + randomBytes(32).toString("base64");
  return { webhook, sealedWebhook: (await projectSealer(platform, project)).seal({ url: given.url, key }) };
}
