// What an operator meets: a first deployment, access, alarms and mistakes.
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { connection, items, manifest, range, report } from "../support/documents.ts";
import { reply } from "../support/sandbox.ts";
import { leaks } from "./rehearsal/audit.ts";
import { requestResource } from "./rehearsal/provision.ts";
import { CloudSandbox } from "./rehearsal/sandbox.ts";
import { rehearsal } from "./rehearsal/suite.ts";

const cloud = rehearsal({ workers: 2 });
afterEach(() => vi.restoreAllMocks());

function open(project?: string) {
  const t = new CloudSandbox(cloud(), { project });
  onTestFinished(() => t.close());
  return t;
}

const helloWorld = (name, spec = {}) => ({
  apiVersion: "penstock/v1",
  kind: "Connector",
  metadata: { name, connector_type: "hello-world" },
  spec,
});

describe("a fresh deployment", () => {
  test("passes the smoke test with the documents that it was given, and Glue shows an Iceberg table", async () => {
    const t = open("default");
    expect((await t.json("connection", "list")).map(({ name }) => name)).toEqual(["hello", "web-shop"]);
    expect(await cloud().scheduler.find({ project: "default", connection: "hello" })).toMatchObject({
      ScheduleExpression: "cron(30 6 ? * 2-6 *)",
      ScheduleExpressionTimezone: "Europe/Berlin",
      FlexibleTimeWindow: { Mode: "FLEXIBLE", MaximumWindowInMinutes: 5 },
    });
    expect(await t.json("run", "hello")).toMatchObject({ status: "Completed", out: 5 });
    await t.hasIds([1, 2, 3, 4, 5], "hello.greetings");
    const asked = { DatabaseName: "penstock__default__hello", Name: "greetings" };
    const { Table } = await cloud().emulators.json("glue", "GetTable", asked);
    expect(Table).toMatchObject({ TableType: "EXTERNAL_TABLE", Parameters: { table_type: "ICEBERG" } });
    expect(Table.Parameters.metadata_location).toContain(`s3://${cloud().template.outputs.DataBucket}/default/tables/`);
    expect(Table.StorageDescriptor.Columns).toContainEqual({ Name: "id", Type: "bigint" });
  });

  test("applies its documents again without a change, keeps them when it is deleted, and tells CloudFormation of a failure", async () => {
    const [resource] = cloud().template.all("Custom::PenstockDocuments");
    for (const type of ["Update", "Delete"])
      expect(await requestResource(cloud(), type, resource)).toMatchObject({ Status: "SUCCESS" });
    expect(await open("default").json("connector", "versions", "hello")).toHaveLength(1);
    const failed = await requestResource(cloud(), "Update", { ...resource, Key: "absent.yaml" });
    expect(failed).toMatchObject({ Status: "FAILED", Reason: expect.stringContaining("absent.yaml") });
  });
});

test("every bundle boots, and its handler answers", async () => {
  for (const [name, lambda] of Object.entries(cloud().functions)) {
    const { error } = await lambda.invoke({});
    expect([name, error?.name]).not.toEqual([name, "Runtime.ExitError"]);
  }
});

describe("access", () => {
  const get = (path, headers = {}) => fetch(cloud().urls.gateway + path, { headers });

  test("the admin route needs IAM's leave, and the other a token", async () => {
    const t = open();
    const statuses = await Promise.all(["/health", "/v1/me", "/admin/v1/me", "/%61dmin/v1/me"].map((path) => get(path)));
    expect(statuses.map(({ status }) => status)).toEqual([200, 401, 403, 401]);
    const stranger = await t.spawn(["connection", "list"], { env: { AWS_ACCESS_KEY_ID: "stranger" } });
    expect(stranger.stderr).toContain("execute-api:Invoke");
    const { token } = await t.json("token", "create", "--role", "business");
    const me = await get("/v1/me", { authorization: `Bearer ${token}` });
    expect(await me.json()).toMatchObject({ role: "business", project: t.project });
    expect(leaks(cloud(), [token])).toEqual([]);
  });

  test("a member signs in with the user pool's ID token", async () => {
    const t = open();
    const { issuer, template } = cloud();
    const headers = async (audience) => ({
      authorization: `Bearer ${await issuer.idToken("ana@example.com", audience)}`,
      "x-penstock-project": t.project,
    });
    const signedIn = await headers(template.outputs.UserPoolClientId);
    expect((await get("/v1/me", signedIn)).status).toBe(403);
    await t.call("PUT", "/v1/members/ana%40example.com", { role: "technical", scopes: [] });
    expect(await (await get("/v1/me", signedIn)).json()).toMatchObject({ role: "technical" });
    expect((await get("/v1/me", await headers("another-client"))).status).toBe(401);
  });
});

test("a schedule is kept in step with its connection, and all that a connection has can be removed", async () => {
  const t = open();
  const stored = async () => (await cloud().scheduler.find({ project: t.project, connection: "shop" }))?.ScheduleExpression;
  const api = await t.api(() => ({ data: [...items(1, 20), { id: "bad" }] }));
  const parameters = { Key: { requiredType: "string", attributes: ["SECRET"] } };
  const shop = (schedule) => connection("shop", { connector: "Acme", parameters: { Key: "key-marker-3310" }, schedule });
  await t.apply(manifest(api, {}, { parameters }), shop("0 6 * * *"), shop("0 7 * * 0"));
  expect(await stored()).toBe("cron(0 7 ? * 1 *)");
  await t.json("connection", "pause", "shop");
  expect(await stored()).toBeUndefined();
  await t.json("connection", "resume", "shop");
  expect(await stored()).toBe("cron(0 7 ? * 1 *)");

  await t.announced((await t.json("run", "shop")).id);
  await t.call("POST", "/v1/connections/shop/test", {});
  const replay = await t.call("POST", "/v1/dead-letters/replay", { connection: "shop" });
  await t.announced(replay.runs[0].id);
  await t.call("POST", "/v1/dead-letters/discard", { connection: "shop" });
  await t.call("DELETE", "/v1/connections/shop?dropTables=true");
  expect(await stored()).toBeUndefined();
  await t.call("DELETE", "/v1/connectors/acme");
  const listing = `/${cloud().template.outputs.DataBucket}?list-type=2&prefix=${t.project}/`;
  expect(`${await cloud().emulators.rest("s3", "GET", listing)}`).not.toContain("<Key>");
});

test.each([
  [{ connection: "hello", from: "2026-02-30", to: "2026-03-01" }, /^from must be a day, written YYYY-MM-DD\. Send \{/],
  [{ key1: "value1" }, /connection must be the name of a connection.*The event cannot hold key1/],
  ["hello", /^The event must be an object/],
  [{ connection: "absent", from: "2026-01-01", to: "2026-01-02" }, /no connection.*absent/],
  [{ connection: "hello", from: "2026-02-01", to: "2026-01-01" }, /must not be before from/],
  [{ connection: "hello", from: "2026-01-01", to: "2026-01-02", project: "No Such" }, /project/],
])("a backfill of %j is answered with a plain error", async (event, error) => {
  expect(await cloud().functions.backfill.invoke(event)).toEqual({ result: { error: expect.stringMatching(error) } });
});

test("a query whose answer is too large for Lambda is sent to Athena", async () => {
  const { code, stderr } = await open().cli("query", "select repeat('x', 4000) from range(2000)");
  expect([code, stderr]).toEqual([1, expect.stringContaining("Athena")]);
});

test("a run is cancelled through the API, and announced", async () => {
  const t = open();
  const api = await t.api(({ method }) => (method === "POST" ? { id: "j1" } : { status: "RUNNING" }));
  const { id } = JSON.parse((await t.start(manifest(api, report), {}, "--no-wait")).stdout);
  await vi.waitFor(() => expect(api.requests.length).toBeGreaterThan(1), { timeout: 30_000 });
  await t.json("runs", "cancel", id);
  expect((await t.announced(id)).Detail.status).toBe("Cancelled");
  await vi.waitFor(() => expect([...cloud().machines.executions.values()].at(-1).status).toBe("SUCCEEDED"), { timeout: 30_000 });
});

test("the sweeper has the loader compact a table of many small loads", async () => {
  const t = open();
  let loads = 0;
  await t.apply(manifest(await t.api(() => ({ data: items(++loads, loads) }))));
  for (let run = 0; run < 8; run++) await t.announced((await t.call("POST", "/v1/connections/acme/runs", {})).id);
  const commits = () =>
    cloud().services.calls.filter(
      ({ operation, input }) => operation === "UpdateTable" && input.DatabaseName.includes(t.project),
    );
  const before = commits().length;
  await cloud().scheduler.job("sweep");
  await vi.waitFor(() => expect(commits().length).toBeGreaterThan(before), { timeout: 30_000 });
  await t.hasIds(range(1, 8));
});

test("of a batch, only the message that fails is reported, and it is brought back early", async () => {
  const record = (messageId, body) => ({ messageId, body, receiptHandle: "r", attributes: { ApproximateReceiveCount: "3" } });
  const late = { lane: "work", project: "default", connection: "hello", run: "long-gone", task: "0" };
  const { result } = await cloud().functions.worker.invoke({
    Records: [record("late", JSON.stringify(late)), record("bad", "{")],
  });
  expect(result).toEqual({ batchItemFailures: [{ itemIdentifier: "bad" }] });
  expect(
    cloud().services.calls.findLast(({ operation }) => operation === "ChangeMessageVisibility").input.VisibilityTimeout,
  ).toBe(8);
});

describe("alarms", () => {
  async function raising(alarm, work) {
    const before = cloud().alarmed(alarm);
    await work();
    await vi.waitFor(() => expect(cloud().alarmed(alarm)).toBeGreaterThan(before), { timeout: 10_000 });
  }
  const breakDown = (name) =>
    vi.spyOn(cloud().functions[name], "invoke").mockResolvedValue({ error: { name: "Runtime.ExitError", message: "It died." } });

  test("a failed run", async () => {
    const t = open();
    await raising("failed-runs", async () => t.fails(manifest(await t.api(() => reply(400, {})))));
  });

  test("a message that no worker survives fails its run visibly", async () => {
    breakDown("worker");
    await raising("poisoned-messages", async () => {
      expect((await open().fails(helloWorld("doomed"))).errors[0].message).toMatch(/kept failing.*log of the worker function/);
    });
  });

  test("a report that cannot be polled fails its run visibly", async () => {
    const t = open();
    breakDown("poll");
    cloud().machines.retrySeconds = 0;
    await raising("poisoned-messages", async () => {
      const run = await t.fails(manifest(await t.api(() => ({ id: "j1" })), report));
      expect(run.errors[0].message).toContain("log of the poll function");
    });
    await vi.waitFor(() => expect([...cloud().machines.executions.values()].at(-1).status).toBe("FAILED"));
  });

  test("a slot that the trigger cannot start", async () => {
    breakDown("trigger");
    const schedule = await cloud().scheduler.find({ project: "default", connection: "hello" });
    await raising("poisoned-messages", () => cloud().scheduler.fire(schedule));
  });

  test("a connection that has missed two slots", async () => {
    const t = open();
    await t.apply(helloWorld("idle", { schedule: "0 * * * *" }));
    await cloud().scheduler.job("freshness");
    expect(cloud().alarmed("stale-connections")).toBe(0);
    cloud().setClocks(3 * 36e5);
    await raising("stale-connections", () => cloud().scheduler.job("freshness")).finally(() => cloud().setClocks(0));
  });
});

test("a long wait moves to a new execution before its history is full", async () => {
  const t = open();
  let isReady = false;
  const api = await t.api(({ method, path }) => {
    if (path === "/file") return { rows: items(1, 2) };
    return method === "POST" ? { id: "j1" } : { status: isReady ? "READY" : "RUNNING", url: `${api.url}/file` };
  });
  const { poll } = cloud().functions;
  const [invoke, before] = [poll.invoke.bind(poll), cloud().machines.executions.size];
  vi.spyOn(poll, "invoke").mockImplementationOnce(async (state) => {
    const answer = await invoke({ ...state, polls: 1000 });
    isReady = true;
    return answer;
  });
  await t.completes(manifest(api, report));
  expect(cloud().machines.executions.size - before).toBe(2);
});
