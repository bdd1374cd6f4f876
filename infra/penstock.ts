import { CfnOutput, Stack, Token } from "aws-cdk-lib";
import type { HttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import type { IUserPool } from "aws-cdk-lib/aws-cognito";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import type { IManagedPolicy, Role } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { ADMIN_PATH } from "../shared/adapters/aws/names.ts";
import { WebConsole } from "./console.ts";
import { publishDocuments } from "./documents.ts";
import { createFunctions, createLogGroup, type Functions } from "./functions.ts";
import { Gateway } from "./gateway.ts";
import { allowModel } from "./model.ts";
import { Monitoring } from "./monitoring.ts";
import type { PenstockProps } from "./props.ts";
import { Queues } from "./queues.ts";
import { createReader } from "./reader.ts";
import { arnOf, rightsOf } from "./rights.ts";
import { Scheduling } from "./scheduling.ts";
import { ownIssuer, SignIn } from "./sign-in.ts";
import { Storage } from "./storage.ts";
import { createTapFunctions } from "./taps.ts";
import { createWaits } from "./waits.ts";

const NAME = /^[a-z][a-z0-9_-]{0,47}$/;

function checkName(name: string, what: string): string {
  if (NAME.test(name)) return name;
  throw new Error(`The ${what} "${name}" must be at most 48 lower-case letters, digits, dashes and underscores, from a letter.`);
}

function defaultName(scope: Construct): string {
  const { stackName } = Stack.of(scope);
  if (Token.isUnresolved(stackName))
    throw new Error("This stack's name is not known until it is deployed, so give Penstock a `name`.");
  return stackName.toLowerCase();
}

/** A whole deployment of Penstock. */
export class Penstock extends Construct {
  /** For the command line, which signs for it with IAM. */
  readonly adminEndpoint: string;
  /** For bearer tokens. */
  readonly endpoint: string;
  /** Absent with `console: false`. */
  readonly consoleUrl?: string;
  readonly api: HttpApi;
  /** Whoever has this policy is an admin of every project. */
  readonly adminPolicy: IManagedPolicy;
  readonly dataBucket: IBucket;
  readonly store: ITable;
  readonly functions: Functions;
  readonly alarmTopic: ITopic;
  /** By project. */
  readonly readerRoles: Record<string, Role> = {};
  /** Absent with an issuer of your own. */
  readonly userPool?: IUserPool;

  constructor(scope: Construct, id: string, props: PenstockProps = {}) {
    super(scope, id);
    const name = checkName(props.name ?? defaultName(this), "deployment's name");
    const storage = new Storage(this, "Storage");
    const queues = new Queues(this, "Queues");
    const scheduling = new Scheduling(this, name);
    const settings = {
      deployment: name,
      table: storage.table.tableName,
      dataBucket: storage.data.bucketName,
      runsBucket: storage.runs.bucketName,
      workQueueUrl: queues.work.queueUrl,
      loadQueueUrl: queues.load.queueUrl,
      chatQueueUrl: queues.chat.queueUrl,
      poisonQueueArn: queues.poison.queueArn,
      schedulerRoleArn: scheduling.role.roleArn,
      // These two are spelled out, because references to them from the functions would be circular.
      waitsArn: arnOf(this, "states", `stateMachine:${name}-waits`),
      triggerArn: arnOf(this, "lambda", `function:${name}-trigger`),
    };
    const functions = createFunctions(this, settings, rightsOf(this, settings, storage, queues, props.sourceRoles), props);
    if (props.allowTaps) createTapFunctions(this, name, functions);
    if (props.model) allowModel([functions.api, functions.chat], props.model);
    queues.feed(functions, props);
    scheduling.fire(functions, queues.poison);
    const waits = createWaits(this, `${name}-waits`, functions.poll, queues.poison);
    const gateway = new Gateway(this, name, functions.api, props);

    const signIn = props.oidc ? ownIssuer(props.oidc) : new SignIn(this);
    const web = props.console === false ? undefined : new WebConsole(this, gateway.api, signIn.addPages(name));
    const oidc = signIn.addClient(web?.redirectUri);
    web?.upload({ oidc: { issuer: oidc.issuer, clientId: oidc.audience } }, createLogGroup(web, props));
    this.consoleUrl = web?.url;
    if (web) this.#output({ ConsoleUrl: web.url });
    if (signIn instanceof SignIn) {
      this.userPool = signIn.pool;
      this.#output({ UserPoolId: signIn.pool.userPoolId, UserPoolClientId: oidc.audience });
    }
    functions.api.addEnvironment("PENSTOCK_OIDC_ISSUER", oidc.issuer).addEnvironment("PENSTOCK_OIDC_AUDIENCE", oidc.audience);

    if (props.projects?.default) throw new Error("Give the documents and readers of the project `default` beside `projects`.");
    for (const [project, { documents = [], readers = [] }] of Object.entries({ default: props, ...props.projects })) {
      const home = new Construct(this, `Project-${checkName(project, "project")}`);
      const role = createReader(home, { deployment: name, project, storage, readers });
      this.readerRoles[project] = role;
      new CfnOutput(home, "ReaderRole", { value: role.roleArn });
      const wanted = { sources: documents, allowTaps: props.allowTaps };
      // A connection's schedule may fire as soon as it is saved.
      publishDocuments(home, project, wanted, functions.publish)?.node.addDependency(scheduling, waits, functions.trigger);
    }

    this.api = gateway.api;
    this.endpoint = gateway.api.apiEndpoint;
    this.adminEndpoint = this.endpoint + ADMIN_PATH;
    this.adminPolicy = gateway.adminPolicy;
    this.dataBucket = storage.data;
    this.store = storage.table;
    this.functions = functions;
    this.alarmTopic = new Monitoring(this, { name, functions, queues, alarmEmail: props.alarmEmail }).topic;
    this.#output({
      AdminEndpoint: this.adminEndpoint,
      Endpoint: this.endpoint,
      AdminPolicy: this.adminPolicy.managedPolicyArn,
      DataBucket: settings.dataBucket,
      RunsBucket: settings.runsBucket,
      StoreTable: settings.table,
      AlarmTopic: this.alarmTopic.topicArn,
    });
  }

  #output(values: Readonly<Record<string, string>>): void {
    for (const [id, value] of Object.entries(values)) new CfnOutput(this, id, { value });
  }
}
