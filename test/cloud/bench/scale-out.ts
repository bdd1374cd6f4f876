// How much faster slow child requests are read as workers are added.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { manifest, perProject, range } from "../../support/documents.ts";

const CONCURRENCY = 256;
const ANSWER_MS = 1000;
/** A first, short run starts every sandbox: Lambda would start them on machines of their own, and here they share the cores. */
const WARM_UP_CHILDREN = CONCURRENCY;

async function slowApi(t) {
  const seen = { children: 0, inFlight: 0, peak: 0, asked: 0 };
  const api = await t.api(async ({ path }) => {
    if (path === "/projects") return { data: range(1, seen.children).map((id) => ({ id })) };
    seen.asked++;
    seen.peak = Math.max(seen.peak, ++seen.inFlight);
    await sleep(ANSWER_MS);
    seen.inFlight--;
    const id = Number(path.split("/")[2]);
    return { data: [{ id, name: `n${id}` }] };
  });
  return { api, seen };
}

/** Gives a row for each number of workers. `run(document)` makes a scheduled run, and gives its time from firing to event. */
export async function scaleOut(t, run, children, workerCounts) {
  const { api, seen } = await slowApi(t);
  const named = (name) => manifest(api, perProject, { name, concurrency: CONCURRENCY });
  const before = t.cloud.workers;
  const rows = [];
  await t.cloud.scaleTo(Math.max(...workerCounts));
  seen.children = WARM_UP_CHILDREN;
  await run(named("warm"));
  for (const workers of workerCounts) {
    await t.cloud.scaleTo(workers);
    Object.assign(seen, { children, peak: 0, asked: 0 });
    const seconds = (await run(named(`out${workers}`))) / 1000;
    const counts = `(select count(*) n, count(distinct id) d, sum(id) s from out${workers}.items where name = 'n' || id)`;
    await t.hasRows(["n", "d", "s"], [[children, children, (children * (children + 1)) / 2]], counts);
    assert.equal(seen.asked, children, "A child was asked for twice.");
    assert.ok(seen.peak <= CONCURRENCY, `The API saw ${seen.peak} requests at once.`);
    rows.push({ workers, seconds, peak: seen.peak });
  }
  await t.cloud.scaleTo(before);
  const [first] = rows;
  return rows.map((row) => ({ ...row, share: (first.seconds * first.workers) / (row.seconds * row.workers) }));
}
