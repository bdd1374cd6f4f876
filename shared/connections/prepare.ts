import type { Principal } from "../access/principal.ts";
import type { Published } from "../connectors/definition.ts";
import { checkRevision } from "../connectors/head.ts";
import { isError, problem } from "../connectors/invalid.ts";
import { PenstockError } from "../core/errors.ts";
import { canonicalJson } from "../core/json.ts";
import type { ConnectionSpec, Diagnostic } from "../manifest/documents.ts";
import type { Platform } from "../ports/platform.ts";
import type { Item } from "../ports/store.ts";
import type { Pinned } from "../runs/types.ts";
import { asSeenBy, pathProblems } from "./local-paths.ts";
import { settleParameters } from "./parameters.ts";
import { may, requireRight, whoMayRead } from "./permissions.ts";
import { originsOf, pinnedOf } from "./pin.ts";
import { draftOnlyChoices, specProblems } from "./spec-checks.ts";
import { connectionKey, type Guarded, type Inherited, remainsKey, type Settings, type StoredConnection } from "./stored.ts";
import { checkMayUseTap } from "./taps.ts";
import { settleWebhook } from "./webhook-target.ts";

export interface Wanted {
  readonly name: string;
  readonly scopes: readonly string[];
  readonly spec: ConnectionSpec;
  readonly inherited?: Inherited;
  /** The revision that the change was made to, and 0 for a new connection. Left out, any will do. */
  readonly revision?: number;
}

/** A checked change, of which nothing is written yet. */
export interface Prepared {
  readonly before?: Item<StoredConnection>;
  readonly after: StoredConnection;
  readonly connector: Published;
  readonly pinned: Pinned;
  readonly secrets: Readonly<Record<string, string>>;
  readonly origins: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** In the deployment's store, an item holds 350 KB. */
const MAX_SPEC_BYTES = 256 * 1024;

export const differ = (a: unknown, b: unknown): boolean => canonicalJson(a ?? null) !== canonicalJson(b ?? null);

export function readForChange({ store }: Platform, project: string, name: string): Promise<Item<StoredConnection> | undefined> {
  return store.get<StoredConnection>(connectionKey(project, name));
}

/** A name that was used before goes on guarding its data: only someone who could read that may take it over. */
async function guardOfNew(platform: Platform, by: Principal, { name, scopes }: Wanted): Promise<Guarded> {
  const fresh = { name, scopes, owner: by.id, since: new Date().toISOString() };
  const remains = (await platform.store.get<Guarded>(remainsKey(by.project, name)))?.value;
  if (!remains) return fresh;
  if (may(by, "read", remains)) return { ...fresh, since: remains.since };
  if (!(await (await import("./remove.ts")).holdsData(platform, by.project, name))) return fresh;
  throw new PenstockError(
    "permission_denied",
    `The data of a deleted connection is kept under the name ${name}, for ${whoMayRead(remains)}. Choose another name.`,
  );
}

function guardOfChanged(by: Principal, before: StoredConnection, { name, scopes }: Wanted): Guarded {
  if (before.deleting) {
    throw new PenstockError("conflict", `The connection ${name} is being deleted. If that was cut short, delete it again.`);
  }
  requireRight(by, "manage", before);
  const { owner, since } = before;
  if (!differ(before.scopes, scopes)) return { name, scopes, owner, since };
  requireRight(by, "read", before, "change the scopes of");
  return { name, scopes, owner: owner === by.id ? owner : undefined, since };
}

/** Checks a connection against its connector, and against what the caller may do. `before` is from `readForChange`. */
export async function prepareConnection(
  platform: Platform,
  by: Principal,
  before: Item<StoredConnection> | undefined,
  wanted: Wanted,
  connector: Published,
): Promise<Prepared> {
  checkMayUseTap(platform.policy, by, connector.type, connector.spec);
  const earlier = before?.value;
  const guard = earlier ? guardOfChanged(by, earlier, wanted) : await guardOfNew(platform, by, wanted);
  checkRevision(`The connection ${wanted.name}`, earlier?.revision ?? 0, wanted.revision);
  const { webhook, sealedWebhook, ...hook } = await settleWebhook(platform, by.project, wanted.spec.webhook, earlier);
  // A webhook is told of errors, which may quote the source.
  if (webhook && differ([webhook, sealedWebhook], [earlier?.spec.webhook, earlier?.sealedWebhook])) {
    requireRight(by, "read", earlier ?? guard, "give a webhook to");
  }

  const settled = settleParameters(connector, wanted.spec.parameters, earlier?.spec.parameters);
  const paused = wanted.spec.paused ?? earlier?.spec.paused;
  const spec = { ...wanted.spec, connector: connector.name, parameters: settled.kept, webhook, paused: paused || undefined };
  const diagnostics = [
    ...settled.diagnostics.map((found) => ({ ...found, path: `spec.${found.path}` })),
    ...(hook.diagnostics ?? []),
    ...(await specProblems(platform.policy, connector, { ...spec, webhook: wanted.spec.webhook })),
    ...(await draftOnlyChoices(platform, by.project, connector, spec)),
  ];
  // Whoever manages a connection that the machine's owner made may change when it runs, but not what it reads.
  const reads = (some?: Settings): unknown => some && [some.connector, some.version, some.parameters, some.nodes];
  if (differ(reads(earlier?.spec), reads(spec))) {
    diagnostics.push(...(await pathProblems(platform.policy, asSeenBy(connector, by), settled.values)));
  }
  if (Buffer.byteLength(JSON.stringify([spec, guard, sealedWebhook])) > MAX_SPEC_BYTES) {
    diagnostics.push(problem("spec", `over the limit of ${MAX_SPEC_BYTES / 1024} KB`));
  }

  const pinned = pinnedOf(by.project, wanted.name, connector, settled.values, spec.nodes);
  const bindsSecrets = Object.keys(settled.secrets).length > 0 && !diagnostics.some(isError);
  const everScheduled = earlier?.everScheduled || spec.schedule !== undefined || undefined;
  const inherited = wanted.inherited ?? (earlier?.spec.connector === spec.connector ? earlier.inherited : undefined);
  const content = { ...guard, spec, sealedWebhook, inherited, everScheduled };
  const isSame = earlier && !differ(earlier, { ...earlier, ...content });
  return {
    before,
    after: isSame ? earlier : { ...content, revision: (earlier?.revision ?? 0) + 1, updatedAt: new Date().toISOString() },
    connector,
    pinned,
    secrets: settled.secrets,
    origins: bindsSecrets ? await originsOf(pinned) : [],
    diagnostics,
  };
}
