// What a fleet of hourly connections would ask of AWS, scaled up from the requests that the rehearsal counts.
import { spreadMinutes } from "../../../shared/adapters/aws/cron.ts";
import { byCursor, items, manifest, withToken } from "../../support/documents.ts";
import { meter, sum } from "./meter.ts";
import { billedSeconds, isDynamoRead, unitsOf } from "./prices.ts";

export const HOURLY = "0 * * * *";
const CONNECTIONS = 10_000;
const ROWS_A_DAY = 1e9;
const ROWS_A_RUN = Math.round(ROWS_A_DAY / CONNECTIONS / 24);
const PAGE = 100;
/** The rehearsal's API answers at once. A worker is taken to wait this long for each page of a real one. */
const PAGE_SECONDS = 0.5;
/** Enough for a compaction to be among them. */
const RUNS = 12;

/** The units of the one partition key that all runs share, and use most. */
function hottest(calls) {
  const keyOf = ({ input }) => (input.Key?.pk ?? input.Item?.pk ?? input.ExpressionAttributeValues[":pk"]).S;
  const isShared = (call) => !/#(run|limiter|state|tracks|credentials|connection)#/.test(keyOf(call));
  const loads = [...Map.groupBy(calls.filter(isShared), keyOf).values()].map((own) =>
    // A partition takes 1,000 write units or three times as many read units, or a mix.
    sum(own, (call) => unitsOf(call) / (isDynamoRead(call) ? 3 : 1)),
  );
  return Math.max(...loads);
}

/** By quota: what the runs used of it, and what an account has by default. */
function usesOf({ calls, invocations }, pages) {
  const of = (service) => calls.filter((call) => call.service === service);
  const dynamo = of("dynamodb");
  const seconds = sum(invocations, (each) => billedSeconds(each.resource, each));
  const loaders = invocations.filter(({ resource }) => resource.FunctionName.endsWith("loader"));
  const s3 = Object.groupBy(of("s3"), ({ operation }) => (/^(Get|List)/.test(operation) ? "reads" : "writes"));
  const units = Object.groupBy(dynamo, (call) => (isDynamoRead(call) ? "reads" : "writes"));
  return {
    "Lambda invocations at once": [seconds + pages * PAGE_SECONDS, 1000],
    "  with an API that answers at once": [seconds, 1000],
    "  of them loaders": [sum(loaders, (each) => billedSeconds(each.resource, each)), 1000],
    "DynamoDB write units, a new table": [sum(units.writes, unitsOf), 4000],
    "DynamoDB read units, a new table": [sum(units.reads, unitsOf), 12_000],
    "DynamoDB write units, the hottest key": [hottest(dynamo), 1000],
    "S3 writes, if all were in one prefix": [s3.writes.length, 3500],
    "S3 reads, if all were in one prefix": [s3.reads.length, 5500],
    "Secrets Manager reads": [of("secretsmanager").length, 10_000],
    "Scheduler invocations": [RUNS, 1000],
    "EventBridge events": [of("events").length, 10_000],
    "SQS calls": [
      of("sqs").length + 2 * invocations.filter(({ resource }) => /worker|loader/.test(resource.FunctionName)).length,
    ],
    "Glue calls": [of("glue").length],
    "Step Functions executions": [of("states").length],
  };
}

/** Gives a row for each quota. `prepare(document, parameters)` applies a connection, and gives the way to run its next slot. */
export async function quotas(t, prepare) {
  const api = await t.api(({ query }) => {
    const run = Number(query.token ?? 0);
    const [from, end] = [Number(query.cursor ?? run * ROWS_A_RUN), (run + 1) * ROWS_A_RUN];
    const to = Math.min(end, from + PAGE);
    return { data: items(from + 1, to), next: to < end ? to : null, token: `${run + 1}` };
  });
  const incremental = { strategy: "token", tokenPath: ["token"], inject: { into: "query", name: "token" } };
  const document = manifest(api, { incremental, pagination: byCursor }, { ...withToken, name: "fleet" });
  const fire = await prepare(document, { Token: "token-of-the-benchmark" });
  await fire();
  api.requests.length = 0;
  const runAll = async () => {
    for (let run = 0; run < RUNS; run++) {
      await fire();
      await t.cloud.scheduler.job("sweep");
      await t.cloud.quiet();
    }
  };
  const measured = await meter(t.cloud, runAll, { cold: false });
  await t.hasRows(["n"], [[(RUNS + 1) * ROWS_A_RUN]], "(select count(distinct id) n from fleet.items)");

  const rounded = (value) => +value.toPrecision(2);
  const rows = Object.entries(usesOf(measured, api.requests.length)).map(([name, [used, quota]]) => {
    const aRun = used / RUNS;
    const [mean, peak] = [60, spreadMinutes(HOURLY)].map((minutes) => (aRun * CONNECTIONS) / (minutes * 60));
    const shares = quota && { quota, "peak %": rounded((100 * peak) / quota) };
    return [name, { "a run": rounded(aRun), mean: rounded(mean), peak: rounded(peak), ...shares }];
  });
  return { rows: Object.fromEntries(rows), dollarsADay: (measured.total / RUNS) * CONNECTIONS * 24 };
}
