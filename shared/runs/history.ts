import { mapParallel } from "../core/parallel.ts";
import type { Platform } from "../ports/platform.ts";
import { isOrphan, type RunRecord, readRecord, runKey } from "./run-record.ts";
import { tracksOf } from "./tracks.ts";
import type { Run, RunStatus } from "./types.ts";

export interface RunFilter {
  readonly connection?: string;
  readonly connector?: string;
  readonly status?: RunStatus;
}

type Stage = RunStatus | "live";

function stageOf(status: RunStatus): Stage {
  return status === "Queued" || status === "Running" || status === "Interrupted" ? "live" : status;
}

/** The partition that lists the ids of one kind of run, so that a page costs the same however many others there are. */
function indexOf(project: string, { connection, connector }: RunFilter, stage?: Stage): string {
  const owner = connection ? `connection#${connection}` : connector ? `connector#${connector.toLowerCase()}` : "all";
  return `${project}#runs#${owner}#${stage ?? "any"}`;
}

function ownersOf({ connection, connector }: Run): RunFilter[] {
  return [{ connection }, { connector }];
}

/** Lists a run that is starting. */
export async function indexStart({ store }: Platform, { project, run }: RunRecord): Promise<void> {
  const lists = [...ownersOf(run).map((owner) => indexOf(project, owner)), indexOf(project, {}, "live")];
  await Promise.all(lists.map((pk) => store.put({ pk, sk: run.id }, true)));
}

/** Lists a run under the status that it ended with. */
export async function indexEnd({ store }: Platform, { project, run }: RunRecord): Promise<void> {
  await Promise.all(
    [{}, ...ownersOf(run)].map((owner) => store.put({ pk: indexOf(project, owner, run.status), sk: run.id }, true)),
  );
  await store.delete({ pk: indexOf(project, {}, "live"), sk: run.id });
}

const UNATTENDED =
  "Its process ended before it did. The connection's next run, or penstock serve, goes on from where it stopped.";

/** A run whose process has died is not running: it waits to be taken over. */
async function runIn(platform: Platform, record: RunRecord): Promise<Run> {
  const { run, phase } = record;
  const isUnattended = phase !== "ended" && (await isOrphan(platform, record));
  return isUnattended ? { ...run, status: "Interrupted", warnings: [...run.warnings, UNATTENDED] } : run;
}

export async function getRun(platform: Platform, project: string, id: string): Promise<Run | undefined> {
  const record = await readRecord(platform, project, id);
  return record && runIn(platform, record);
}

function isMatch(run: Run, { connection, connector, status }: RunFilter): boolean {
  return (
    (connection === undefined || run.connection === connection) &&
    (connector === undefined || run.connector.toLowerCase() === connector.toLowerCase()) &&
    (status === undefined || run.status === status)
  );
}

async function candidates(
  platform: Platform,
  project: string,
  filter: RunFilter,
  limit: number,
  after?: string,
): Promise<[string, Run?][]> {
  const query = { descending: true, limit, after };
  const stage = filter.status && stageOf(filter.status);
  if (!filter.connection && !filter.connector && !stage) {
    const records = await platform.store.query<RunRecord>(runKey(project, "").pk, query);
    return mapParallel(records, 25, async ({ key, value }) => [key.sk, await runIn(platform, value)]);
  }
  const ids = await platform.store.query(indexOf(project, stage === "live" ? {} : filter, stage), query);
  return mapParallel(ids, 25, async ({ key }) => [key.sk, await getRun(platform, project, key.sk)]);
}

/** Newest first. `next` is the `after` of the following page. */
export async function listRuns(
  platform: Platform,
  project: string,
  { limit, after, ...filter }: RunFilter & { readonly limit: number; readonly after?: string },
): Promise<{ runs: Run[]; next?: string }> {
  const runs: Run[] = [];
  for (let from = after; runs.length <= limit; ) {
    const page = await candidates(platform, project, filter, limit + 1, from);
    for (const [, run] of page) if (run && isMatch(run, filter)) runs.push(run);
    if (page.length <= limit) break;
    from = page.at(-1)?.[0];
  }
  return { runs: runs.slice(0, limit), next: runs.length > limit ? runs[limit - 1]?.id : undefined };
}

export async function liveRecords(platform: Platform, project: string, connection: string): Promise<RunRecord[]> {
  const ids = (await tracksOf(platform, { project, connection })).flatMap(({ value }) => value.live ?? []);
  const records = await Promise.all(ids.map((id) => readRecord(platform, project, id)));
  return records.flatMap((record) => (record && record.phase !== "ended" ? record : []));
}

/** Those whose process has died are left out. */
export async function liveRuns(platform: Platform, project: string, connection: string): Promise<Run[]> {
  const runs: Run[] = [];
  for (const record of await liveRecords(platform, project, connection)) {
    if (!(await isOrphan(platform, record))) runs.push(record.run);
  }
  return runs;
}
