import { handle, type LambdaEvent } from "hono/aws-lambda";
import * as z from "zod/mini";
import { ADMIN_PATH, databasePrefix } from "../shared/adapters/aws/names.ts";
import { createApp } from "../shared/api/app.ts";
import { LAMBDA_ANSWER_BYTES, LONG_DEADLINE_MS } from "../shared/api/limits.ts";
import { engine, settings } from "./engine.ts";
import { lambda } from "./lambda.ts";
import { logFault } from "./telemetry.ts";

const { PENSTOCK_OIDC_ISSUER: issuer, PENSTOCK_OIDC_AUDIENCE: audience } = process.env;

const request = z.looseObject({
  version: z.literal("2.0"),
  rawPath: z.string(),
  requestContext: z.looseObject({ authorizer: z.nullish(z.object({ iam: z.optional(z.object({ userArn: z.string() })) })) }),
});

/** Only API Gateway can fill this in, and only on the route that IAM guards. */
function callerOf({ requestContext }: z.infer<typeof request>): string | undefined {
  return requestContext.authorizer?.iam?.userArn;
}

const serve = handle(
  createApp(engine, {
    operator: ({ env }) => callerOf(env.event),
    oidc: issuer && audience ? { issuer, audience } : undefined,
    timeoutMs: LONG_DEADLINE_MS,
    maxAnswerBytes: LAMBDA_ANSWER_BYTES,
    queryAdvice: `Run large queries in Athena, where a connection is the database ${databasePrefix(settings.deployment)}PROJECT__CONNECTION.`,
    onFault: (error) => logFault("A request failed", error),
  }),
);

export const handler = lambda(request, (event) => {
  const rawPath = callerOf(event) ? event.rawPath.slice(ADMIN_PATH.length) : event.rawPath;
  return serve({ ...event, rawPath } as unknown as LambdaEvent);
});
