// The exported construct in an app of a user's own.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { App, Stack, Validations } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { AwsSolutionsChecks } from "cdk-nag";
import { Penstock } from "penstock/cdk";
import { expect, test } from "vitest";
import { connection } from "../support/documents.ts";
import { testFolder } from "../support/platform.ts";

const DOCUMENTS = "test/cloud/documents";
const TAP = "examples/taps/squares.yaml";

/** The layer is checked with the template, and is not fetched again here. */
const newStack = () =>
  new Stack(
    new App({
      outdir: testFolder(),
      context: { "aws:cdk:bundling-stacks": [], "@aws-cdk/core:validateAgainstDefaultRules": true },
    }),
    "Data",
  );

const withVpc = (stack) => ({
  vpc: Vpc.fromVpcAttributes(stack, "Vpc", {
    vpcId: "vpc-0123abcd",
    availabilityZones: ["a"],
    privateSubnetIds: ["subnet-0123abcd"],
  }),
  oidc: { issuer: "https://login.example.com", audience: "penstock" },
  projects: { north: { documents: [DOCUMENTS], readers: [new ServicePrincipal("redshift.amazonaws.com")] } },
  allowHosts: ["api.corp.example"],
  model: { name: "bedrock:eu.vendor.model-v1:0", keySecret: "models/key" },
});

test.each([
  ["the defaults", () => ({ documents: [DOCUMENTS] })],
  ["a VPC, an issuer and another project", withVpc],
  ["taps", () => ({ allowTaps: true })],
])("cdk-nag passes with %s", (_, propsFor) => {
  const stack = newStack();
  const app = App.of(stack);
  new Penstock(stack, "Penstock", propsFor(stack));
  const checks = new AwsSolutionsChecks(app);
  Validations.of(app).addPlugins(checks);
  expect(checks.validateScope(app).violations).toEqual([]);
  app.synth();
});

test("the API and the chat may call the one model, and read its key", () => {
  const stack = newStack();
  new Penstock(stack, "Penstock", withVpc(stack));
  const statements = Object.values(Template.fromStack(stack).findResources("AWS::IAM::Policy"))
    .flatMap(({ Properties }) => Properties.PolicyDocument.Statement)
    .map((statement) => JSON.stringify(statement));
  const bedrock = /InvokeModel.*:foundation-model\/vendor.model-v1:0".*:inference-profile\/eu.vendor.model-v1:0"/;
  expect(statements.filter((statement) => bedrock.test(statement))).toHaveLength(2);
  expect(statements.filter((statement) => statement.includes(":secret:models/key-??????"))).toHaveLength(2);
});

test("in a VPC every function is, and with an issuer there is no user pool", () => {
  const stack = newStack();
  new Penstock(stack, "Penstock", { ...withVpc(stack), console: false });
  const template = Template.fromStack(stack);
  template.resourceCountIs("AWS::Cognito::UserPool", 0);
  template.resourceCountIs("AWS::CloudFront::Distribution", 0);
  template.allResourcesProperties("AWS::Lambda::Function", {
    VpcConfig: { SubnetIds: ["subnet-0123abcd"] },
    Environment: { Variables: { PENSTOCK_DEPLOYMENT: "data", PENSTOCK_ALLOW_HOSTS: "api.corp.example" } },
  });
  template.hasResourceProperties("Custom::PenstockDocuments", { Project: "north" });
});

test.each([
  [
    "a secret's value",
    [DOCUMENTS, connection("other", { connector: "store", parameters: { ApiKey: "marker-1190" } })],
    /ApiKey: a secret's value cannot be deployed/,
  ],
  [
    "a misspelt parameter",
    [DOCUMENTS, connection("other", { connector: "store", parameters: { apikey: "marker-1190" } })],
    /store has no such parameter/,
  ],
  [
    "values for an unknown connector",
    [connection("other", { connector: "gone", parameters: { Key: "marker-1190" } })],
    /add the connector's document/,
  ],
  ["a tap, without allowTaps,", [TAP], /squares\.yaml.*runs no taps \(set allowTaps/],
  [
    "a local folder",
    [
      {
        apiVersion: "penstock/v1",
        kind: "Connector",
        metadata: { name: "exports", connector_type: "file" },
        spec: { location: { type: "local", path: "." }, nodes: { orders: { glob: "*.csv" } } },
      },
    ],
    /spec\.location: a deployment cannot read a folder/,
  ],
  ["one name twice", [DOCUMENTS, `${DOCUMENTS}/hello.yaml`], /hello\.yaml: metadata\.name: .*same name/],
  ["a missing file", ["absent.yaml"], /absent\.yaml: there is no such file/],
])("documents with %s are refused at synthesis", (_, documents, message) => {
  const create = () => new Penstock(newStack(), "Penstock", { documents });
  expect(create).toThrow(new RegExp(`^(?![^]*marker-1190)[^]*${message.source}`));
});

test("a tap is deployed with allowTaps", () => {
  const stack = newStack();
  new Penstock(stack, "Penstock", { documents: [TAP], allowTaps: true });
  Template.fromStack(stack).resourceCountIs("Custom::PenstockDocuments", 1);
});

test("files are deployed together however each was saved", () => {
  const folder = testFolder();
  const hello = (name) => ({
    apiVersion: "penstock/v1",
    kind: "Connector",
    metadata: { name, connector_type: "hello-world" },
    spec: {},
  });
  writeFileSync(join(folder, "a.json"), `\uFEFF${JSON.stringify(hello("a"), null, "\t")}`);
  writeFileSync(join(folder, "b.YML"), `%YAML 1.2\r\n---\r\n${JSON.stringify(hello("b"))}\r\n...\r\n`);
  expect(() => new Penstock(newStack(), "Penstock", { documents: [folder, hello("c")] })).not.toThrow();
});

test("an error in a document names its file and line", () => {
  const path = join(testFolder(), "bad.yaml");
  writeFileSync(
    path,
    "apiVersion: penstock/v1\nkind: Connection\nmetadata: { name: shop }\nspec: { connector: a, schedul: x }\n",
  );
  expect(() => new Penstock(newStack(), "Penstock", { documents: [path] })).toThrow(/bad\.yaml:4: spec\.schedul.*schedule/);
});
