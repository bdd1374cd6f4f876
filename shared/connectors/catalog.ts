import { PenstockError } from "../core/errors.ts";
import { type Page, type PageRequest, readPage } from "../core/page.ts";
import { mapParallel } from "../core/parallel.ts";
import { CONNECTOR_TYPES, type ConnectorType } from "../manifest/connector-types.ts";
import type { Platform } from "../ports/platform.ts";
import { type CatalogEntry, entryOf, ICEBERG, SINK, SOURCE } from "./catalog-entry.ts";
import type { Published } from "./definition.ts";
import { type Head, headsPartition } from "./head.ts";
import { builtInNames, findBuiltIn } from "./library.ts";
import { readVersion, resolveConnector } from "./versions.ts";

/** The sink's place in the list. It sorts after every name. */
const SINK_KEY = "~";

/** Built-in and published connectors in the order of their names, and then the sink. A project's own hides a built-in one. */
export async function listCatalog(
  platform: Platform,
  project: string,
  kind: CatalogEntry["kind"] | undefined,
  { limit, after = "" }: PageRequest,
): Promise<Page<CatalogEntry>> {
  if (kind === SINK) return { items: after < SINK_KEY ? [ICEBERG] : [] };
  const own = await readPage<Head>(platform.store, headsPartition(project), { limit, after: after || undefined });
  const heads = new Map(own.items.filter((head) => head.active && !head.deleted).map((head) => [head.name.toLowerCase(), head]));
  const others = [...(await builtInNames()), ...(kind === SOURCE ? [] : [SINK_KEY])];
  const isOnPage = (key: string): boolean => key > after && (own.next === undefined || key <= own.next);
  const keys = [...new Set([...heads.keys(), ...others.filter(isOnPage)])].sort();
  const items = await mapParallel(keys.slice(0, limit), 16, async (key) => {
    const head = heads.get(key);
    const connector = head ? await readVersion(platform, project, head) : await findBuiltIn(key);
    return connector ? entryOf(connector) : ICEBERG;
  });
  return { items, next: keys.length > limit ? keys[limit - 1] : own.next };
}

/** The catalog knows nothing of drafts. */
export async function catalogSource(platform: Platform, project: string, name: string, version?: number): Promise<Published> {
  try {
    return await resolveConnector(platform, project, name, version);
  } catch (error) {
    const isDraft = error instanceof PenstockError && error.code === "failed_precondition";
    throw isDraft ? new PenstockError("not_found", error.message) : error;
  }
}

/** A bare type, such as `http`, is described too, although only a connector of that type can be set up. */
export async function sourceEntry(platform: Platform, project: string, name: string, version?: number): Promise<CatalogEntry> {
  try {
    return entryOf(await catalogSource(platform, project, name, version));
  } catch (error) {
    const type = name.toLowerCase() as ConnectorType;
    const isUnknown = error instanceof PenstockError && error.code === "not_found" && version === undefined;
    if (!isUnknown || !Object.hasOwn(CONNECTOR_TYPES, type)) throw error;
    return entryOf({ name: type, type, spec: {}, source: {}, text: "", version: 1, builtIn: true });
  }
}

export function catalogSink(name: string): CatalogEntry {
  if (name.toLowerCase() === ICEBERG.name) return ICEBERG;
  throw new PenstockError("not_found", `There is no sink named ${name}. The one sink is ${ICEBERG.name}.`);
}
