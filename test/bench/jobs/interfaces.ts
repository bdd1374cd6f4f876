// The ways to take a case's step. Each `perform` gives `{ seconds, cpu, megabytes, answer }`, where the answer is the run
// that ended, the ids that a search found, or `{ rows, first }`: a query's number of rows, and the second cell of its first.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { httpClient } from "../../../shared/api/http-client.ts";
import { eventually } from "../../support/sandbox.ts";
import { measure } from "../measure.mjs";
import { NAME, PENSTOCK } from "./world.ts";

const POLL_MS = 50;
export const idsOf = (hits) => hits.map(({ key }) => key.id);

export async function timed(work) {
  const began = performance.now();
  const answer = await work();
  return { answer, seconds: (performance.now() - began) / 1000 };
}

export async function adminToken(world) {
  return (await world.cli("token", "create", "--role", "admin")).answer.token;
}

/** Takes a step over HTTP. `ended(id)` waits for a run. */
export async function callApi(client, { run, replay, search, query }, ended) {
  const connection = NAME;
  if (run) return ended((await client.call("startRun", { connection, ...run })).id);
  if (replay) return ended((await client.call("replayDeadLetters", { connection })).runs[0].id);
  if (search) return idsOf((await client.call("search", { text: search })).hits);
  const { rows } = await client.call("query", { sql: query });
  return { rows: rows.length, first: rows[0][1] };
}

/** Gives what `work` does, with the processor time and peak memory of a server that lives only for it. */
export async function served(world, work) {
  const token = await adminToken(world);
  const output = join(world.folder, "serve.txt");
  const command = ["sh", "-c", `exec >serve.txt; echo $$; exec "$@"`, "sh", ...PENSTOCK, "serve", "--port", "0"];
  const server = measure(command, { cwd: world.folder, env: world.env });
  const [, pid, url] = await eventually(() => existsSync(output) && readFileSync(output, "utf8").match(/^(\d+)\n.*?(http:\S+)/s));
  const result = await work({ url, token, client: httpClient({ endpoint: url, token }) }).finally(() =>
    process.kill(Number(pid)),
  );
  return { ...(await server), ...result };
}

export const cli = () => ({
  async perform(world, { run, replay, search, query }) {
    const reading = async (args, answerOf) => {
      const result = await world.cli(...args);
      return { ...result, answer: answerOf(result.answer) };
    };
    if (run) return world.cli("run", NAME, ...Object.entries(run.backfill ?? {}).flatMap(([key, day]) => [`--${key}`, day]));
    if (replay) return reading(["dlq", "replay", "--connection", NAME], ([ended]) => ended);
    if (search) return reading(["search", search], idsOf);
    return reading(["query", query], (rows) => ({ rows: rows.length, first: Object.values(rows[0])[1] }));
  },
});

export const api = () => ({
  perform: (world, step) =>
    served(world, ({ client }) => {
      async function ended(id) {
        for (; ; await sleep(POLL_MS)) {
          const run = await client.call("getRun", { id });
          if (run.endedAt) return run;
        }
      }
      return timed(() => callApi(client, step, ended));
    }),
});
