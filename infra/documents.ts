import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CustomResource, Duration, Token } from "aws-cdk-lib";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Asset } from "aws-cdk-lib/aws-s3-assets";
import type { Construct } from "constructs";
import type { DocumentSource } from "./props.ts";
import { allow } from "./rights.ts";

export interface Wanted {
  readonly sources: readonly DocumentSource[];
  readonly allowTaps?: boolean;
}

/** Checking is asynchronous and a construct is not, so another process does it. */
function gather(project: string, wanted: Wanted): string {
  const input = JSON.stringify(wanted);
  if (Token.isUnresolved(input)) throw new Error("Documents cannot hold values that are only known once the stack is deployed.");
  const script = join(import.meta.dirname, "gather-documents.js");
  const { status, stdout, stderr } = spawnSync(process.execPath, [script], { input, encoding: "utf8", maxBuffer: 2 ** 26 });
  if (status !== 0) throw new Error(`The documents of the project ${project} cannot be deployed.\n${stderr.trim()}`);
  return stdout;
}

function upload(scope: Construct, text: string): Asset {
  const folder = mkdtempSync(join(tmpdir(), "penstock-documents-"));
  try {
    const path = join(folder, "documents.yaml");
    writeFileSync(path, text);
    return new Asset(scope, "Text", { path });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Applies a project's documents in the deployments in which they have changed. */
export function publishDocuments(
  scope: Construct,
  project: string,
  wanted: Wanted,
  publisher: IFunction,
): CustomResource | undefined {
  if (wanted.sources.length === 0) return undefined;
  const { bucket, s3BucketName, s3ObjectKey } = upload(scope, gather(project, wanted));
  // Not this key alone: a rollback applies the documents of the deployment before.
  publisher.addToRolePolicy(new PolicyStatement(allow("s3", ["GetObject"], bucket.arnForObjects("*.yaml"))));
  return new CustomResource(scope, "Documents", {
    resourceType: "Custom::PenstockDocuments",
    serviceToken: publisher.functionArn,
    serviceTimeout: Duration.minutes(10),
    properties: { Project: project, Bucket: s3BucketName, Key: s3ObjectKey },
  });
}
