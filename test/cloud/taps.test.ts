// A deployment with allowTaps: the worker invokes the tap functions, and all else passes by presigned links.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { program } from "../support/programs.ts";
import { requiringTap, tapDocument } from "../support/taps.ts";
import { CloudSandbox } from "./rehearsal/sandbox.ts";
import { rehearsal } from "./rehearsal/suite.ts";
import { synthesise } from "./rehearsal/synthesise.ts";

const assembly = mkdtempSync(join(tmpdir(), "penstock-assembly-"));
afterAll(() => rmSync(assembly, { recursive: true, force: true }));
const cloud = rehearsal({ workers: 2 }, () => synthesise(assembly, { allowTaps: true }).then(() => assembly));

function open() {
  const t = new CloudSandbox(cloud());
  onTestFinished(() => t.close());
  return t;
}

test("cfn-lint finds nothing", () => {
  const args = ["-c", "from cfnlint.runner import main; main()", cloud().template.path, "--ignore-checks", "W3005"];
  expect(spawnSync(program("cfn-lint"), args, { encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
});

const CODE = {
  node: {
    counts: `const n = (state?.n ?? 0) + 1; record({ id: n, seen: Object.keys(process.env).length, size: config.key.length }); save({ n });
      console.error("using", config.key); if (n === 3) process.exit(4);`,
    endless: "for (let id = 1; ; id++) record({ id });",
    sleeps: "record({ id: 1 }); setInterval(() => {}, 1000);",
  },
  python: {
    counts: `n = (state or {"n": 0})["n"] + 1
record({"id": n, "seen": len(os.environ), "size": len(config["key"])}); save({"n": n})
print("using", config["key"], file=sys.stderr); exit(4 if n == 3 else 0)`,
    endless: 'import itertools\nfor id in itertools.count(): record({"id": id})',
    sleeps: 'import time\nrecord({"id": 1}); time.sleep(600)',
  },
};

describe.each(["node", "python"])("a tap in %s", (runtime) => {
  test("runs in a function whose role allows nothing", () => {
    const { resource } = cloud().functions[`tap-${runtime}`];
    const role = cloud()
      .template.all("AWS::IAM::Role")
      .find(({ Arn }) => Arn === resource.Role);
    expect([cloud().template.policiesOf(resource.Role), role.ManagedPolicyArns, role.Policies]).toEqual([
      [],
      undefined,
      undefined,
    ]);
    expect([resource.Environment, resource.TenancyConfig]).toEqual([undefined, { TenantIsolationMode: "PER_TENANT" }]);
  });

  test("gets its secret and its state, and commits nothing when it fails", async () => {
    const t = open();
    await t.apply(tapDocument(CODE[runtime].counts, { runtime, settings: { key: "{{secret:KEY}}" } }));
    await t.setSecret("acme", "KEY", `key-of-${runtime}-7731`);
    await t.json("run", "acme");
    await t.json("run", "acme");
    expect((await t.cli("run", "acme")).text).toMatch(/exit code 4.*using <redacted>/s);
    await t.hasRows(
      ["id", "seen", "size"],
      [1, 2].map((id) => [id, 0, 12 + runtime.length]),
    );
  });

  test("has its requirements installed once", async () => {
    const t = open();
    await t.completes(requiringTap(runtime));
    await t.hasRows(["greeting"], [["hello from a package"]]);
    const archives = cloud().services.calls.filter(({ key }) => key?.startsWith(t.project) && key.endsWith(".tgz"));
    expect(archives.map(({ operation }) => operation).join()).toMatch(/^GetObject,PutObject(,GetObject)+$/);
  });

  test("is stopped at 100 records in a sample, and at its time limit in a run", async () => {
    const t = open();
    const { nodes } = await t.call("POST", "/v1/test", {
      text: JSON.stringify(tapDocument(CODE[runtime].endless, { runtime })),
    });
    expect([nodes[0].rows.length, nodes[0].error]).toEqual([100, undefined]);
    const { errors } = await t.fails(tapDocument(CODE[runtime].sleeps, { runtime, timeout: "PT3S" }));
    expect(errors[0].message).toMatch(/time limit of 3 s/);
  });
});
