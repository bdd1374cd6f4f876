import type { Agent, IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { LookupFunction } from "node:net";
import { type Body, bodyOf, spool } from "../core/body.ts";
import { Pause } from "../core/pause.ts";
import type { Policy } from "../ports/platform.ts";
import type { Address } from "./address.ts";
import { ACCEPT_ENCODING, decodeContent, limited, tooLarge } from "./content.ts";
import { Exchange, type Opening, StaleSocket, type Timeouts } from "./exchange.ts";
import { MAX_HEADER_BYTES, NetworkError } from "./failure.ts";
import { guardAddress } from "./guard.ts";

export interface Outgoing {
  readonly method: string;
  readonly address: Address;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** Whole, with its `Content-Encoding` undone. */
  readonly body: Body;
}

export interface SendOptions {
  /** Drops the request with `Pause`. */
  readonly stop?: AbortSignal;
  /** For a request that must not be repeated: it gets a connection of its own, which cannot have gone stale. */
  readonly once?: boolean;
  readonly timeouts?: Timeouts;
  /** Told when a request leaves, and asked before each further one that the transport makes for the same answer. */
  readonly meter?: { written(): void; again(): Promise<void> };
}

export interface TransportOptions {
  readonly policy: Policy;
  readonly scratch: string;
  readonly maxBytes?: number;
}

interface Route {
  readonly request: typeof import("node:http").request;
  readonly agent: Agent;
  readonly lookup: LookupFunction | undefined;
}

const TIMEOUTS: Timeouts = { connectMs: 20_000, headersMs: 180_000, idleMs: 60_000 };
const MAX_BODY_BYTES = 32 * 1024 ** 3;
const MAX_RESUMES = 20;
const MAX_STALE_RETRIES = 3;
const CHECK_EVERY_MS = 250;
const USUAL_HEADERS = { "user-agent": "Penstock", "accept-encoding": ACCEPT_ENCODING };

/** What `If-Range` needs to be sure that the rest belongs to the same body. */
function validatorOf({ statusCode, headers }: IncomingMessage): string | undefined {
  if (statusCode !== 200 || headers["accept-ranges"] === "none") return undefined;
  if (headers.etag === undefined) return headers["last-modified"];
  return headers.etag.startsWith("W/") ? undefined : headers.etag;
}

/** Whether this is all that remains of a body after `bytes`. */
function continues({ statusCode, headers }: IncomingMessage, bytes: number, validator: string): boolean {
  const [, first, last, total] = /^bytes (\d+)-(\d+)\/(\d+)$/.exec(headers["content-range"] ?? "") ?? [];
  const isSame = validator === (headers.etag ?? headers["last-modified"] ?? validator);
  return statusCode === 206 && isSame && Number(first) === bytes && Number(last) + 1 === Number(total);
}

/** HTTP through the guard, on kept connections. It follows no redirect, and throws `NetworkError` unless a whole answer came. */
export class Transport {
  readonly #options: TransportOptions;
  readonly #routes = new Map<string, Route>();
  readonly #open = new Set<Exchange>();
  #watchdog: NodeJS.Timeout | undefined;

  constructor(options: TransportOptions) {
    this.#options = options;
  }

  async send(outgoing: Outgoing, options: SendOptions = {}): Promise<Reply> {
    const { scratch, maxBytes = MAX_BODY_BYTES } = this.#options;
    const [exchange, opening] = await this.#begin(outgoing, options);
    const { response, chunks, isWhole } = opening;
    if (!isWhole && Number(response.headers["content-length"]) > maxBytes) {
      this.#end(exchange, false);
      throw tooLarge(maxBytes);
    }
    let body = isWhole
      ? bodyOf(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks))
      : await spool(limited(this.#download(exchange, opening, outgoing, options), maxBytes), scratch);
    const { headers, statusCode = 0 } = response;
    if (headers["content-encoding"]) body = await decodeContent(body, headers["content-encoding"], maxBytes, scratch);
    return { status: statusCode, headers, body };
  }

  close(): void {
    clearInterval(this.#watchdog);
    this.#watchdog = undefined;
    for (const { agent } of this.#routes.values()) agent.destroy();
    this.#routes.clear();
  }

  async #begin({ method, address, headers, body }: Outgoing, options: SendOptions): Promise<[Exchange, Opening]> {
    const { request, agent, lookup } = this.#routeTo(address);
    for (let retries = 0; ; retries++) {
      if (options.stop?.aborted) throw new Pause();
      const sent = request({
        method,
        host: address.host,
        port: address.port,
        path: address.path,
        headers: { ...USUAL_HEADERS, ...headers },
        agent: options.once || retries === MAX_STALE_RETRIES ? false : agent,
        lookup,
        maxHeaderSize: MAX_HEADER_BYTES,
      });
      const exchange = this.#watch(new Exchange(sent, options.timeouts ?? TIMEOUTS, options.stop));
      try {
        const opening = await exchange.open(body, () => options.meter?.written());
        if (opening.isWhole) this.#end(exchange, true);
        return [exchange, opening];
      } catch (error) {
        this.#end(exchange, false);
        if (!(error instanceof StaleSocket)) throw error;
      }
      await options.meter?.again();
    }
  }

  /** A large body, resumed from where its connection broke. */
  async *#download(exchange: Exchange, opening: Opening, outgoing: Outgoing, options: SendOptions): AsyncIterable<Buffer> {
    const validator = outgoing.method === "GET" ? validatorOf(opening.response) : undefined;
    let bytes = 0;
    for (let resumes = 0; ; resumes++) {
      try {
        for (const part of opening.isWhole ? [opening.chunks] : [opening.chunks, exchange.rest(opening.response)]) {
          for await (const chunk of part) {
            bytes += chunk.length;
            yield chunk;
          }
        }
        return;
      } catch (error) {
        if (!(error instanceof NetworkError) || !validator || resumes === MAX_RESUMES) throw error;
      } finally {
        this.#end(exchange, opening.response.readableEnded);
      }
      await options.meter?.again();
      const headers = { ...outgoing.headers, range: `bytes=${bytes}-`, "if-range": validator };
      [exchange, opening] = await this.#begin({ ...outgoing, headers }, options);
      if (!continues(opening.response, bytes, validator)) {
        this.#end(exchange, false);
        throw new NetworkError(`the connection broke after ${bytes} bytes, and the server would not send the rest`);
      }
    }
  }

  #routeTo(address: Address): Route {
    let route = this.#routes.get(address.origin);
    if (!route) {
      const lookup = guardAddress(address, this.#options.policy);
      // Loaded here, so that a run pays for TLS only when it needs it.
      const { request, Agent } = address.secure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
      route = { request, agent: new Agent({ keepAlive: true, maxFreeSockets: 1024 }), lookup };
      this.#routes.set(address.origin, route);
    }
    return route;
  }

  #watch(exchange: Exchange): Exchange {
    this.#open.add(exchange);
    this.#watchdog ??= setInterval(() => {
      const now = Date.now();
      for (const open of this.#open) open.check(now);
    }, CHECK_EVERY_MS).unref();
    return exchange;
  }

  #end(exchange: Exchange, isRead: boolean): void {
    if (this.#open.delete(exchange)) exchange.end(isRead);
  }
}
