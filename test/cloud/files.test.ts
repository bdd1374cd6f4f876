import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import writeXlsx from "write-excel-file/node";
import { csvOf, fileConnector, writeFiles } from "../support/files.ts";
import { startSshd } from "../support/servers/sshd.ts";
import { serve } from "./rehearsal/loopback.ts";
import { CloudSandbox } from "./rehearsal/sandbox.ts";
import { rehearsal } from "./rehearsal/suite.ts";

const cloud = rehearsal({ environment: { PENSTOCK_TUNING: JSON.stringify({ checkpointMs: 0 }) } });
const ROWS = 200_000;

function sandbox() {
  const t = new CloudSandbox(cloud());
  onTestFinished(() => t.close());
  return t;
}

/** A port that the deployment may reach, which leads to one of this test's servers. */
async function allowedPortTo(port) {
  const server = createServer((client) => {
    const upstream = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  onTestFinished(() => void server.close());
  return cloud().ports.listen(server);
}

test("workers read a bucket under an assumed role, and go on through a large file from checkpoints", async () => {
  const t = sandbox();
  const { emulators, services } = cloud();
  const put = (key, body) => emulators.rest("s3", "PUT", `/exports/${key}`, body, "application/octet-stream");
  await emulators.rest("s3", "PUT", "/exports");
  await put("daily/a.csv", csvOf(ROWS));
  await put(
    "daily/b.xlsx",
    await writeXlsx([
      ["ID", "Value"],
      [1, "later"],
    ]).toBuffer(),
  );
  const bucket = await serve((request) => services.handle(request));
  onTestFinished(() => bucket.close());
  const endpoint = `http://127.0.0.1:${await allowedPortTo(Number(new URL(bucket.url).port))}`;
  const roleArn = "arn:aws:iam::123456789012:role/exports-reader";
  const connector = fileConnector(
    { glob: "*", uniqueKeys: ["id"] },
    { type: "s3", bucket: "exports", prefix: "daily", endpoint, roleArn },
  );

  const run = await t.completes(connector);
  expect(run).toMatchObject({ out: ROWS, duplicates: 1 });
  expect(await t.json("query", "select value, _file from acme.items where id = 1")).toEqual([
    { value: "later", _file: "b.xlsx" },
  ]);
  const { tasks } = await t.call("GET", `/v1/runs/${run.id}/progress`);
  expect(tasks.filter(({ kind }) => kind === "read").length).toBeGreaterThan(1);
  expect((await t.cli("test", "acme")).code).toBe(0);

  const assumed = services.calls.filter(({ operation }) => operation === "AssumeRole");
  expect(new Set(assumed.map(({ caller, input }) => `${caller} ${input.ExternalId}`))).toEqual(
    new Set(["worker", "api"].map((name) => `penstock-${name} penstock:${t.project}`)),
  );
  const readers = services.calls.filter(({ needs }) => needs.some(({ resource }) => resource.includes(":::exports")));
  expect(new Set(readers.map(({ caller }) => caller.slice(0, 4)))).toEqual(new Set(["ASIA"]));
});

test("workers read an SFTP server, and no folder of their own", async () => {
  const t = sandbox();
  const { port, path, username, keys } = await startSshd();
  writeFiles(path, { "a.csv": csvOf(3) });
  const signIn = { username, privateKey: "{{ parameters.Key }}", hostFingerprint: keys.ed25519.fingerprint };
  const location = { type: "sftp", host: "127.0.0.1", port: await allowedPortTo(port), path, ...signIn };
  await t.completes(fileConnector({}, location, { Key: { requiredType: "string" } }), { Key: keys.user.text });
  await t.hasIds([1, 2, 3]);
  const { text } = await t.cli("apply", "-f", t.file("local.json", fileConnector({}, { type: "local", path })));
  expect(text).toMatch(/PENSTOCK_ALLOW_PATHS/);
});
