import { InvalidError, problem } from "../connectors/invalid.ts";
import { messageOf, PenstockError } from "../core/errors.ts";
import { isRecord, stringifyJson, tryParseJson } from "../core/exact.ts";
import type { Client } from "./client.ts";
import { type ErrorBody, errorOfBody, STATUSES, UnreachableError } from "./errors.ts";
import { hasBody, PATH_PARAMETER, PROJECT_HEADER, ROUTES, type Route } from "./routes.ts";

export interface HttpRequest {
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body?: string;
  readonly signal?: AbortSignal;
}

export interface HttpClientOptions {
  /** What comes before `/v1`. Empty for the origin of a browser's page. */
  readonly endpoint: string;
  /** Left out, it is the token's own, or `default`. */
  readonly project?: string;
  /** A Penstock token or an OIDC token. */
  readonly token?: string;
  /** Sends in place of the global `fetch`, to sign a request or to give it a fresh token. */
  readonly fetch?: (url: string, request: HttpRequest) => Promise<Response>;
}

function locate(route: Route, input: object): { target: string; body?: string } {
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = route.path.replace(PATH_PARAMETER, (_, key: string) => {
    const value = String(rest.get(key) ?? "");
    // A URL would swallow these, and the request would go to another route.
    if (/^\.{0,2}$/.test(value)) throw new InvalidError([problem(key, value ? "not a name" : "required")]);
    rest.delete(key);
    return encodeURIComponent(value);
  });
  if (hasBody(route)) return { target: path, body: stringifyJson(Object.fromEntries(rest)) };
  const query = [...rest].map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`).join("&");
  return { target: query ? `${path}?${query}` : path };
}

function isErrorBody(body: unknown): body is ErrorBody {
  return isRecord(body) && typeof body.message === "string" && Object.hasOwn(STATUSES, String(body.code));
}

function answerOf(endpoint: string, { ok, status }: Response, text: string): unknown {
  const body = tryParseJson(text);
  if (ok && body !== undefined) return body;
  if (isErrorBody(body)) throw errorOfBody(body);
  const message = `${endpoint} answered ${status}: ${text.slice(0, 200)}`;
  if (status === 401 || status === 403)
    throw new PenstockError(status === 401 ? "unauthenticated" : "permission_denied", message);
  throw new UnreachableError(message);
}

/** It runs in a browser too: it imports no schema and no handler. */
export function httpClient({ endpoint, project, token, fetch: send = fetch }: HttpClientOptions): Client {
  return {
    async call(name, input, { signal } = {}) {
      const route = ROUTES[name];
      const { target, body } = locate(route, input as object);
      const headers = {
        ...(body && { "content-type": "application/json" }),
        ...(token && { authorization: `Bearer ${token}` }),
        ...(project && { [PROJECT_HEADER]: project }),
      };
      const exchange = async (): Promise<[Response, string]> => {
        const response = await send(endpoint.replace(/\/$/, "") + target, { method: route.method, headers, body, signal });
        return [response, await response.text()];
      };
      const [response, text] = await exchange().catch((cause: Error) => {
        if (signal?.aborted || cause instanceof PenstockError) throw cause;
        throw new UnreachableError(`${endpoint} could not be reached: ${messageOf(cause.cause ?? cause)}`, { cause });
      });
      return answerOf(endpoint, response, text) as never;
    },
  };
}
