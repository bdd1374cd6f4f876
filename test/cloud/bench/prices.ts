// List prices of us-east-1 in dollars, with no free tier.
const PER_MILLION = 1e-6;

export const PRICES = {
  lambdaGbSecond: 0.0000133334,
  lambdaDiskGbSecond: 0.0000000309,
  lambdaCall: 0.2 * PER_MILLION,
  // A standard request, and the surcharge for fair queues.
  sqs: (0.4 + 0.1) * PER_MILLION,
  dynamoWriteUnit: 0.625 * PER_MILLION,
  dynamoReadUnit: 0.125 * PER_MILLION,
  s3Put: 5 * PER_MILLION,
  s3Get: 0.4 * PER_MILLION,
  transition: 25 * PER_MILLION,
  secretsmanager: 5 * PER_MILLION,
  glue: PER_MILLION,
  events: PER_MILLION,
  firing: PER_MILLION,
  logByte: 0.5 / 2 ** 30,
  alarmMonth: 0.1,
};

/** Lambda gives a whole processor at this size, and a share of one below it. */
const MEGABYTES_PER_CPU = 1769;
/** The lines that Lambda itself logs for each invocation. */
export const PLATFORM_LOG_BYTES = 400;

export const isDynamoRead = ({ operation }) => operation === "GetItem" || operation === "Query";

/** Of a call to DynamoDB. An item's size is taken from the JSON that carried it, which is somewhat larger. */
export function unitsOf(call) {
  return isDynamoRead(call) ? Math.max(1, Math.ceil(call.received / 4096)) : Math.ceil(call.sent / 1024);
}

export function priceOfCall(call) {
  const { service, operation } = call;
  if (service === "s3") return { GetObject: PRICES.s3Get, PutObject: PRICES.s3Put, ListObjects: PRICES.s3Put }[operation] ?? 0;
  if (service !== "dynamodb") return PRICES[service] ?? 0;
  return unitsOf(call) * (isDynamoRead(call) ? PRICES.dynamoReadUnit : PRICES.dynamoWriteUnit);
}

/** The time that an invocation took here, cold start included, with its CPU time stretched where Lambda gives less than a processor. */
export function billedSeconds({ MemorySize }, { ms, cpuMs }) {
  return (ms + cpuMs * Math.max(0, MEGABYTES_PER_CPU / MemorySize - 1)) / 1000;
}

export function pricePerSecond({ MemorySize, EphemeralStorage }) {
  const extraDisk = (EphemeralStorage?.Size ?? 512) - 512;
  return (MemorySize * PRICES.lambdaGbSecond + extraDisk * PRICES.lambdaDiskGbSecond) / 1024;
}
