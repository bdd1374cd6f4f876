// The Lambdas' bundles in the rehearsal, all cold. Processor time is that of every invocation, and memory the largest sandbox's.
import { randomBytes } from "node:crypto";
import { httpClient } from "../../../shared/api/http-client.ts";
import { meter } from "../../cloud/bench/meter.ts";
import { Cloud } from "../../cloud/rehearsal/cloud.ts";
import { synthesiseForNow } from "../../cloud/rehearsal/synthesise.ts";
import { eventually } from "../../support/sandbox.ts";
import { adminToken, callApi, timed } from "./interfaces.ts";

const PATIENCE_MS = 1_800_000;
const roleArn = "arn:aws:iam::123456789012:role/exports-reader";

export async function lambda() {
  const assembly = await synthesiseForNow({ allowTaps: true, sourceRoles: roleArn });
  const cloud = await Cloud.start(assembly, { allowHosts: ["127.0.0.1"] });
  const { emulators, services, urls } = cloud;
  return {
    enter(world) {
      const project = `p${randomBytes(4).toString("hex")}`;
      Object.assign(world.env, cloud.cliEnvironment, { PENSTOCK_PROJECT: project });
      world.files = async (entries) => {
        await emulators.rest("s3", "PUT", `/${project}`);
        for (const [name, body] of entries) await emulators.rest("s3", "PUT", `/${project}/${name}`, body, "text/csv");
        return { type: "s3", bucket: project, endpoint: urls.services, roleArn };
      };
    },
    async perform(world, step) {
      const client = httpClient({ endpoint: urls.gateway, token: await adminToken(world) });
      async function ended(id) {
        await eventually(() => services.events.some(({ Detail }) => Detail.runId === id), PATIENCE_MS);
        return client.call("getRun", { id });
      }
      const { result, counts } = await meter(cloud, () => timed(() => callApi(client, step, ended)));
      const invocations = Object.values(cloud.functions).flatMap((each) => each.invocations);
      return { ...result, cpu: invocations.reduce((sum, { cpuMs }) => sum + cpuMs, 0) / 1000, megabytes: counts["peak MB"] };
    },
    close: cloud.close,
  };
}
