import { billedSeconds, PLATFORM_LOG_BYTES, PRICES, priceOfCall, pricePerSecond } from "./prices.ts";

export const sum = (list, of) => list.reduce((total, each) => total + of(each), 0);

/** Counts and prices all that the deployment does for `work`, which fires one schedule. */
export async function meter(cloud, work, { cold = true } = {}) {
  const { services, machines, logs, template } = cloud;
  const lambdas = Object.values(cloud.functions);
  await cloud.quiet();
  for (const lambda of lambdas) {
    if (cold) lambda.kill();
    lambda.invocations = [];
  }
  [services.calls, logs.lines] = [[], []];
  machines.executions.clear();
  const began = performance.now();
  const result = await work();
  const ms = performance.now() - began;
  await cloud.quiet();

  const { calls } = services;
  const invocations = lambdas.flatMap(({ resource, invocations: own }) => own.map((each) => ({ resource, ...each })));
  const fed = template.all("AWS::Lambda::EventSourceMapping").filter(({ BatchSize }) => BatchSize === 1);
  const deliveries = sum(fed, ({ FunctionName }) => cloud.lambda(FunctionName).invocations.length);
  const transitions = sum([...machines.executions.values()], (execution) => execution.transitions + 2);
  const seconds = (each) => billedSeconds(each.resource, each);
  const count = (service) => calls.filter((call) => call.service === service).length;
  const dollars = {
    lambda: sum(invocations, (each) => seconds(each) * pricePerSecond(each.resource) + PRICES.lambdaCall),
    // Each delivery is received and deleted.
    requests: sum(calls, priceOfCall) + 2 * deliveries * PRICES.sqs + PRICES.firing,
    waits: transitions * PRICES.transition,
    logs: (sum(logs.lines, ({ text }) => text.length) + invocations.length * PLATFORM_LOG_BYTES) * PRICES.logByte,
  };
  return {
    result,
    ms,
    calls,
    invocations,
    counts: {
      invocations: invocations.length,
      "GB-s": +sum(invocations, (each) => (seconds(each) * each.resource.MemorySize) / 1024).toFixed(1),
      "peak MB": Math.round(Math.max(...invocations.map(({ megabytes }) => megabytes))),
      DynamoDB: count("dynamodb"),
      S3: count("s3"),
      SQS: count("sqs") + 2 * deliveries,
      other: calls.length - count("dynamodb") - count("s3") - count("sqs"),
      transitions,
    },
    total: sum(Object.values(dollars), Number),
  };
}
