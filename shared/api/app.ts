import { type Context, Hono } from "hono";
import type * as z from "zod";
import { InvalidError, problem } from "../connectors/invalid.ts";
import type { Body } from "../core/body.ts";
import { PenstockError } from "../core/errors.ts";
import { isRecord, parseJson, stringifyJson } from "../core/exact.ts";
import { RowSpool } from "../core/row-spool.ts";
import type { Engine } from "../runs/types.ts";
import { type Authentication, authenticate } from "./authenticate.ts";
import { bodyOfError, type ErrorBody, STATUSES } from "./errors.ts";
import type { OperationName } from "./groups.ts";
import { invoke, loadOperation } from "./invoke.ts";
import { MAX_BODY_BYTES, MAX_CALLS_A_SECOND } from "./limits.ts";
import { CallRate } from "./rate.ts";
import { hasBody, PATH_PARAMETER, ROUTES } from "./routes.ts";

export interface AppOptions extends Authentication {
  /** For a gateway that would cut a longer call, or a larger answer, without saying why. */
  readonly timeoutMs?: number;
  readonly maxAnswerBytes?: number;
  /** Added to the error of a query that is too large or too slow. */
  readonly queryAdvice?: string;
  /** Hears of each fault that is not the caller's. The default writes it to stderr. */
  readonly onFault?: (error: Error) => void;
}

function respond(json: string | ReadableStream<Uint8Array>, status = 200): Response {
  const headers = {
    "content-type": "application/json",
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    ...(status === 429 && { "retry-after": "1" }),
    ...(status === 401 && { "www-authenticate": "Bearer" }),
  };
  return new Response(json, { status, headers });
}

function refuse(body: ErrorBody, status: number = STATUSES[body.code]): Response {
  return respond(stringifyJson(body), status);
}

async function readText(request: Request): Promise<string> {
  const tooLarge = new PenstockError("resource_exhausted", `body: over the limit of ${MAX_BODY_BYTES / 2 ** 20} MB`);
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of request.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw tooLarge;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

async function readBody(request: Request): Promise<Record<string, unknown>> {
  const text = await readText(request);
  try {
    const body = text.trim() === "" ? {} : parseJson(text);
    if (isRecord(body)) return body;
  } catch {
    // The parser's message quotes the body, which may hold a secret.
  }
  throw new InvalidError([problem("body", "must be a JSON object")]);
}

/** A value from the query, as the type that its schema wants. */
function fromText(text: string, schema: z.core.$ZodType | undefined): unknown {
  const definition = schema?._zod?.def;
  if (definition && "innerType" in definition) return fromText(text, definition.innerType as z.core.$ZodType);
  if (definition?.type === "number" && /^-?\d+$/.test(text)) return Number(text);
  if (definition?.type === "boolean" && /^(true|false)$/.test(text)) return text === "true";
  return text;
}

async function readQuery(context: Context, name: OperationName): Promise<Record<string, unknown>> {
  const { shape } = (await loadOperation(name)).input;
  return Object.fromEntries(Object.entries(context.req.query()).map(([key, text]) => [key, fromText(text, shape[key])]));
}

/** A query's answer ends in its empty array of rows. The body is disposed of when it is sent, or the caller has gone. */
function withRows(json: string, body: Body): ReadableStream<Uint8Array> {
  const inside = json.lastIndexOf("]");
  async function* parts(): AsyncGenerator<Buffer> {
    yield Buffer.from(json.slice(0, inside));
    yield* body.stream();
    yield Buffer.from(json.slice(inside));
  }
  const bytes = parts();
  return new ReadableStream({
    async pull(stream) {
      const { value } = await bytes.next();
      if (value) return stream.enqueue(value);
      await body.dispose();
      stream.close();
    },
    cancel: () => bytes.return(undefined).then(body.dispose),
  });
}

async function answer(
  engine: Engine,
  options: AppOptions,
  rate: CallRate,
  name: OperationName,
  context: Context,
): Promise<Response> {
  const { timeoutMs, maxAnswerBytes } = options;
  const request = context.req.raw;
  const principal = await authenticate(engine.platform.store, options, context);
  if (!rate.admits(principal)) {
    const message = `This caller is over the limit of ${MAX_CALLS_A_SECOND} calls a second. Try again in a second.`;
    return refuse({ code: "resource_exhausted", message }, 429);
  }
  const given = hasBody(ROUTES[name]) ? await readBody(request) : await readQuery(context, name);
  const input = { ...given, ...context.req.param() };
  const spool = new RowSpool();
  const output = await invoke(engine, principal, name, input, { signal: request.signal, timeoutMs, spool }).catch(
    async (error) => {
      await spool.body.dispose();
      throw error;
    },
  );
  const [json, { body }] = [stringifyJson(output), spool];
  if (maxAnswerBytes === undefined || Buffer.byteLength(json) + body.bytes <= maxAnswerBytes) {
    if (request.signal.aborted) await body.dispose();
    return respond(body.bytes > 0 && !request.signal.aborted ? withRows(json, body) : json);
  }
  await body.dispose();
  throw new PenstockError(
    "resource_exhausted",
    `The answer is over this server's limit of ${maxAnswerBytes} bytes. Ask for less.`,
  );
}

function advised(error: unknown, { queryAdvice }: AppOptions): unknown {
  const isTooMuch = error instanceof PenstockError && (error.code === "resource_exhausted" || error.code === "deadline_exceeded");
  return isTooMuch && queryAdvice ? new PenstockError(error.code, `${error.message} ${queryAdvice}`) : error;
}

export function createApp(engine: Engine, options: AppOptions = {}): Hono {
  const app = new Hono();
  const rate = new CallRate();
  app.get("/health", () => respond(stringifyJson({ status: "ok" })));
  app.get("/v1/openapi.json", async () => respond(stringifyJson(await (await import("./openapi.ts")).openApiDocument())));

  for (const name of Object.keys(ROUTES) as OperationName[]) {
    const route = ROUTES[name];
    app.on(route.method, route.path.replace(PATH_PARAMETER, ":$1"), (context) =>
      answer(engine, options, rate, name, context).catch((error) =>
        Promise.reject(name === "query" ? advised(error, options) : error),
      ),
    );
  }

  app.notFound(async (context) => {
    await authenticate(engine.platform.store, options, context);
    const code = context.req.path.startsWith("/v1/rpc/") ? "unimplemented" : "not_found";
    return refuse({ code, message: `There is no route ${context.req.method} ${context.req.path}. See /v1/openapi.json.` });
  });
  app.onError((error) => {
    if (error instanceof PenstockError) return refuse(bodyOfError(error));
    (options.onFault ?? console.error)(error);
    return refuse({ code: "internal", message: "The server failed. Its log says why. The call can be repeated." });
  });
  return app;
}
