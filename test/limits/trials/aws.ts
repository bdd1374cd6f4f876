// No AWS is here: these try the code that enforces a limit there, or the stack that tells AWS to.
import { expect, onTestFinished, vi } from "vitest";
import { openAwsPlatform } from "../../../shared/adapters/aws/platform.ts";
import { LAMBDA_ANSWER_BYTES, LONG_DEADLINE_MS } from "../../../shared/api/limits.ts";
import { checkSize } from "../../../shared/tables/query.ts";
import { searchTables } from "../../../shared/tables/search/search.ts";
import { awsEnvironment } from "../../cloud/rehearsal/loopback.ts";
import { Control } from "../../support/control.ts";
import { testPlatform } from "../../support/platform.ts";
import { asRemote, NEVER, TestTable } from "../../support/tables.ts";
import { tapDocument } from "../../support/taps.ts";
import { failureAfter, MB, SECOND } from "../trial.ts";
import { ENDLESS, loaderOfSlowTaps } from "./sources.ts";

async function emptyStack(t) {
  const { App, Stack } = await import("aws-cdk-lib");
  return new Stack(new App({ outdir: t.dir }), "Trial");
}

export default {
  async "Its run on AWS, installation included"(t, minutes) {
    const { url } = await t.api(() => ({}));
    for (const [name, value] of Object.entries({ ...awsEnvironment(url, "nobody"), TMPDIR: t.dir })) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { longestMs } = openAwsPlatform({}, { allowHosts: [] }).taps;
    vi.unstubAllEnvs();
    const { errors } = await loaderOfSlowTaps(longestMs).fails(tapDocument(ENDLESS, { timeout: `PT${minutes + 1}M` }));
    expect(errors[0].message).toContain(`time limit of ${minutes * 60} s. That is the most`);
  },

  async "An API call"(_, seconds, bytes) {
    const control = new Control({ timeoutMs: LONG_DEADLINE_MS, maxAnswerBytes: LAMBDA_ANSWER_BYTES });
    const client = control.http(await control.token("admin"));
    const query = (sql) => client.call("query", { sql });
    await query(`select repeat('a', ${bytes - 100}) as a`);
    await expect(query(`select repeat('a', ${bytes})`)).rejects.toThrow(`limit of ${bytes} bytes`);
    const endless = () => query("select count(*) from range(1000000000000) where range % 7 = 9");
    expect(await failureAfter(seconds * SECOND, endless, () => vi.getTimerCount() > 1)).toContain(`${seconds} s`);
  },

  async "API requests"(t, rate, burst) {
    const stack = await emptyStack(t);
    const { Function: Lambda } = await import("aws-cdk-lib/aws-lambda");
    const { Template } = await import("aws-cdk-lib/assertions");
    const { Gateway } = await import("../../../infra/gateway.ts");
    new Gateway(stack, "trial", Lambda.fromFunctionName(stack, "Api", "api"), {});
    const [stage] = Object.values(Template.fromStack(stack).findResources("AWS::ApiGatewayV2::Stage"));
    expect(stage.Properties.DefaultRouteSettings).toMatchObject({ ThrottlingRateLimit: rate, ThrottlingBurstLimit: burst });
  },

  "The tables that a query names, which are downloaded"(_, megabytes) {
    const check = (bytes) => () => checkSize({ objects: {} }, [{ data: [{ bytes }], deletes: [] }]);
    expect(check(megabytes * MB)).not.toThrow();
    expect(check(megabytes * MB + 1)).toThrow(`at most ${megabytes} MB. Run it in Athena`);
  },

  async "The index that a search downloads"(_, megabytes) {
    const platform = testPlatform();
    await new TestTable(platform).load([{ id: 1, name: "one" }]);
    const request = { tables: [{ project: "default", connection: "shop", table: "items" }], text: "one", limit: 1, pause: NEVER };
    expect(await searchTables(platform, request)).toHaveLength(1);
    const list = async (prefix) =>
      (await platform.objects.list(prefix)).map((object) => ({ ...object, bytes: megabytes * MB + 1 }));
    const remote = asRemote(platform);
    remote.objects.list = list;
    await expect(searchTables(remote, request)).rejects.toThrow(`at most ${megabytes} MB of index`);
  },

  async "One download, or one step of a load"(_, gigabytes, minutes) {
    const { DISK, FUNCTIONS } = await import("../../../infra/functions.ts");
    expect(DISK.toGibibytes()).toBe(gigabytes);
    for (const name of ["worker", "loader"]) expect(FUNCTIONS[name]).toMatchObject({ disk: true, seconds: minutes * 60 });
  },

  async "The name of a deployment or a project"(t, most) {
    const [stack, { Penstock }] = [await emptyStack(t), await import("../../../infra/penstock.ts")];
    expect(() => new Penstock(stack, "Penstock", { name: "a".repeat(most + 1) })).toThrow(`at most ${most} lower-case letters`);
  },
};
