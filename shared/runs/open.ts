import { messageOf, PenstockError } from "../core/errors.ts";
import { numberFrom } from "../core/exact.ts";
import { Pause } from "../core/pause.ts";
import { declaredParameters } from "../manifest/declared-parameters.ts";
import type { Platform } from "../ports/platform.ts";
import { Redactor } from "../secrets/redactor.ts";
import { referencedSecret } from "../secrets/references.ts";
import { projectSealer } from "../secrets/sealer.ts";
import { vaultOf } from "../secrets/vault.ts";
import { loadSourceType } from "../sources/registry.ts";
import type { Context, NodeShape, Parameters, Source } from "../sources/source.ts";
import { Pacer } from "./pace.ts";
import type { Pinned } from "./types.ts";

export interface Opened {
  readonly source: Source;
  readonly redactor: Redactor;
  /** With the secrets' values. */
  readonly parameters: Parameters;
}

export interface LookOptions {
  /** Values, by the secret's name, that are used in place of stored ones and are not saved. */
  readonly secrets?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** A number that a double would change is stored as text, and so is a secret. In a JSON body it must be a number again. */
function withNumbers({ connector, spec }: Pinned, parameters: Parameters): Parameters {
  const declared = declaredParameters(connector.type, spec);
  return Object.fromEntries(
    Object.entries(parameters).map(([name, value]) => {
      const isSpelled = typeof value === "string" && declared[name]?.requiredType === "number";
      return [name, (isSpelled ? numberFrom(value) : undefined) ?? value];
    }),
  );
}

export async function openSource(platform: Platform, pinned: Pinned, unsaved: LookOptions["secrets"] = {}): Promise<Opened> {
  const { project, connection, spec, selection } = pinned;
  const [type, sealer] = await Promise.all([loadSourceType(pinned.connector.type, spec), projectSealer(platform, project)]);
  const names = Object.values(pinned.parameters).flatMap((value) => referencedSecret(value) ?? []);
  const stored = names.filter((name) => !Object.hasOwn(unsaved, name));
  const vault = vaultOf(platform, project, connection);
  const secrets = { ...unsaved, ...(stored.length > 0 && (await vault.resolve(stored, type.origins(spec, pinned.parameters)))) };
  const redactor = new Redactor();
  for (const value of Object.values(secrets)) redactor.add(value);
  const parameters = Object.fromEntries(
    Object.entries(pinned.parameters).map(([name, value]) => {
      const secret = referencedSecret(value);
      return [name, (secret && secrets[secret]) ?? value];
    }),
  );
  return {
    source: type.open({
      platform,
      project,
      connection,
      spec,
      parameters: withNumbers(pinned, parameters),
      selection,
      redactor,
      sealer,
    }),
    redactor,
    parameters,
  };
}

/** Opens a source outside any run, for as long as `look` takes. */
export async function withSource<T>(
  platform: Platform,
  pinned: Pinned,
  { secrets, signal }: LookOptions,
  look: (opened: Opened, context: Context) => Promise<T>,
): Promise<T> {
  const opened = await openSource(platform, pinned, secrets);
  const pace = new Pacer({ checkpointMs: Number.POSITIVE_INFINITY, longestWaitMs: 20_000 }, { signal });
  const ignore = (): void => undefined;
  try {
    return await look(opened, { pace, observer: { wantsDetail: false, request: ignore, waited: ignore, log: ignore } });
  } catch (error) {
    if (error instanceof Pause) {
      throw new PenstockError(
        "deadline_exceeded",
        "The source did not answer in time, or asked for a long wait. Try again later.",
      );
    }
    const message = opened.redactor.text(messageOf(error));
    throw error instanceof PenstockError ? new PenstockError(error.code, message) : new Error(message);
  } finally {
    pace.dispose();
    await opened.source.close();
  }
}

/** The connector with these keys left out of every node, so that a look at it shows more than a connection would load. */
export function withoutNodeKeys(pinned: Pinned, ...keys: readonly ("optIn" | "defaultFields")[]): Pinned {
  const spec = pinned.spec as { nodes?: Record<string, object> };
  if (!spec.nodes) return pinned;
  const unset = Object.fromEntries(keys.map((key) => [key, undefined]));
  const nodes = Object.entries(spec.nodes).map(([name, node]) => [name, { ...node, ...unset }]);
  return { ...pinned, spec: { ...spec, nodes: Object.fromEntries(nodes) } };
}

export function describeNodes(platform: Platform, pinned: Pinned, options: LookOptions = {}): Promise<NodeShape[]> {
  return withSource(platform, pinned, options, ({ source }, context) => source.nodes(context));
}
