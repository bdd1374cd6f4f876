import type { Principal } from "../access/principal.ts";
import type { Page, PageRequest } from "../core/page.ts";
import type { Platform } from "../ports/platform.ts";
import { connectionsWithLetters, type DeadLetter, type LetterFilter, listLetters } from "../tables/letters.ts";
import { type Lists, only, pageAcross } from "./across.ts";
import { mayReadData, requireData } from "./permissions.ts";

type Wanted = LetterFilter & { readonly connection?: string };

const CONNECTIONS_PER_READ = 1000;

async function namesFor(platform: Platform, by: Principal, connection: string | undefined): Promise<Lists<never>["names"]> {
  if (connection === undefined) return (request) => connectionsWithLetters(platform, by.project, request);
  await requireData(platform.store, by, connection);
  return only(connection);
}

/** The connections that have dead letters which the caller may read. */
export async function letterConnections(
  platform: Platform,
  by: Principal,
  connection: string | undefined,
  page: PageRequest,
): Promise<Page<string>> {
  const read = async (name: string): Promise<Page<string>> => ({
    items: (await mayReadData(platform.store, by, name)) ? [name] : [],
  });
  return pageAcross({ names: await namesFor(platform, by, connection), read }, page);
}

export async function pageOfLetters(
  platform: Platform,
  by: Principal,
  { connection, ...filter }: Wanted,
  page: PageRequest,
): Promise<Page<DeadLetter>> {
  const read = async (name: string, request: PageRequest): Promise<Page<DeadLetter>> => {
    if (!(await mayReadData(platform.store, by, name))) return { items: [] };
    const { letters, next } = await listLetters(platform, { project: by.project, connections: [name], ...filter, ...request });
    return { items: letters, next };
  };
  return pageAcross({ names: await namesFor(platform, by, connection), read }, page);
}

/** The connections whose dead letters the caller may read: the one that is named, or all. */
export async function* eachLetterConnection(platform: Platform, by: Principal, connection?: string): AsyncGenerator<string> {
  let after: string | undefined;
  do {
    const page = await letterConnections(platform, by, connection, { limit: CONNECTIONS_PER_READ, after });
    yield* page.items;
    after = page.next;
  } while (after !== undefined);
}
