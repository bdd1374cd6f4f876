import { join } from "node:path";
import { Duration, Size } from "aws-cdk-lib";
import { SecurityGroup } from "aws-cdk-lib/aws-ec2";
import { ManagedPolicy, PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Architecture, Code, Function as Lambda, RecursiveLoop, Runtime } from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import { SETTING_VARIABLES, type Settings } from "../shared/adapters/aws/settings.ts";
import { acknowledge } from "./acknowledge.ts";
import { createDuckDbLayer } from "./duckdb-layer.ts";
import type { PenstockProps } from "./props.ts";
import type { Right, Rights } from "./rights.ts";
import { KEPT } from "./storage.ts";

interface FunctionSpec {
  readonly description: string;
  readonly megabytes: number;
  readonly seconds: number;
  readonly rights: readonly Right[];
  readonly duckDb?: boolean;
  /** It spools downloads or tables to its temporary folder. */
  readonly disk?: boolean;
  /** It is part of a chain through SQS, which Lambda would cut at about 16 hops. The engine bounds a run's tasks itself. */
  readonly loops?: boolean;
}

export const DISK = Size.gibibytes(10);

const RUNS: readonly Right[] = ["store", "send", "announce", "runObjects", "readData", "seal"];

/** One row for each entry point in functions/. 1,769 MB is one whole processor, and 3,008 MB the most that a new account has. */
export const FUNCTIONS = {
  api: {
    description: "Serves the HTTP API",
    megabytes: 2048,
    seconds: 30,
    duckDb: true,
    disk: true,
    rights: [
      ...RUNS,
      "readSecrets",
      "writeSecrets",
      "assumeSourceRoles",
      "writeData",
      "readCatalog",
      "dropTables",
      "schedule",
      "queueTurns",
    ],
  },
  // A repair's reload resets a node's state, and may change the connection's choice of fields.
  chat: {
    description: "Works the turns of connectors' chats",
    megabytes: 1024,
    seconds: 900,
    loops: true,
    rights: [...RUNS, "readSecrets", "writeConnectors", "writeState", "schedule"],
  },
  // The trigger removes a schedule that has outlived its connection.
  trigger: { description: "Starts scheduled runs", megabytes: 512, seconds: 60, rights: [...RUNS, "schedule"] },
  backfill: {
    description: 'Starts a backfill. Invoke it with { "connection": "shop", "from": "2026-01-01", "to": "2026-06-30" }',
    megabytes: 512,
    seconds: 60,
    rights: RUNS,
  },
  worker: {
    description: "Reads sources and lands their rows",
    megabytes: 1769,
    seconds: 900,
    disk: true,
    loops: true,
    rights: [...RUNS, "readSecrets", "assumeSourceRoles", "wait", "readCatalog"],
  },
  poll: {
    description: "Asks whether a report is ready",
    megabytes: 512,
    seconds: 180,
    loops: true,
    rights: [...RUNS, "readSecrets", "wait"],
  },
  loader: {
    description: "Commits landed rows to tables, and compacts them",
    megabytes: 3008,
    seconds: 900,
    duckDb: true,
    disk: true,
    loops: true,
    rights: [...RUNS, "readSecrets", "wait", "writeData", "readCatalog", "commit"],
  },
  sweeper: {
    description: "Revives overdue tasks, fails poisoned ones and queues upkeep",
    // It reads every live run, and every connection with a schedule.
    megabytes: 1769,
    seconds: 300,
    loops: true,
    rights: [...RUNS, "wait"],
  },
  publish: {
    description: "Applies the documents of a deployment",
    megabytes: 1024,
    seconds: 300,
    rights: ["store", "readData", "writeConnectors", "schedule", "seal"],
  },
} satisfies Record<string, FunctionSpec>;

export type FunctionName = keyof typeof FUNCTIONS;
export type Functions = Readonly<Record<FunctionName, Lambda>>;

export function createLogGroup(scope: Construct, { logRetention = RetentionDays.ONE_MONTH }: PenstockProps): LogGroup {
  return new LogGroup(scope, "Logs", { retention: logRetention, removalPolicy: KEPT });
}

function createRole(scope: Construct, statements: Rights[Right], inVpc: boolean): Role {
  const role = new Role(scope, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
  for (const statement of statements) role.addToPolicy(new PolicyStatement(statement));
  acknowledge(role, { IAM5: "Objects, secrets, tables and schedules are named at run time, under this deployment's prefixes." });
  if (inVpc) {
    role.addManagedPolicy(ManagedPolicy.fromAwsManagedPolicyName("service-role/AWSLambdaVPCAccessExecutionRole"));
    acknowledge(role, { IAM4: "Lambda needs this policy to attach a function to a VPC." });
  }
  return role;
}

export function createFunctions(parent: Construct, settings: Settings, rights: Rights, props: PenstockProps): Functions {
  const { vpc, vpcSubnets, allowHosts = [] } = props;
  const layer = createDuckDbLayer(parent);
  const securityGroups = vpc && [new SecurityGroup(parent, "Egress", { vpc, description: "Functions of Penstock" })];
  const environment = {
    ...Object.fromEntries(
      Object.entries(SETTING_VARIABLES).map(([key, variable]) => [variable, settings[key as keyof Settings]]),
    ),
    ...(allowHosts.length > 0 && { PENSTOCK_ALLOW_HOSTS: allowHosts.join(",") }),
    ...props.environment,
  };

  function create(name: string, spec: FunctionSpec): Lambda {
    const scope = new Construct(parent, name);
    const statements = spec.rights.flatMap((right) => rights[right]);
    const role = createRole(scope, statements, vpc !== undefined);
    const logGroup = createLogGroup(scope, props);
    logGroup.grantWrite(role);
    acknowledge(scope, { L1: "The bundles are built for Node.js 24, and tested on it." });
    return new Lambda(scope, "Function", {
      functionName: `${settings.deployment}-${name}`,
      description: spec.description,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      code: Code.fromAsset(join(import.meta.dirname, "functions", name)),
      handler: "index.handler",
      memorySize: spec.megabytes,
      timeout: Duration.seconds(spec.seconds),
      ephemeralStorageSize: spec.disk ? DISK : undefined,
      layers: spec.duckDb ? [layer] : undefined,
      recursiveLoop: spec.loops ? RecursiveLoop.ALLOW : undefined,
      role,
      logGroup,
      environment,
      vpc,
      vpcSubnets,
      securityGroups,
    });
  }

  return Object.fromEntries(Object.entries(FUNCTIONS).map(([name, spec]) => [name, create(name, spec)])) as Functions;
}
