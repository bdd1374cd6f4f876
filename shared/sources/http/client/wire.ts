import { PenstockError } from "../../../core/errors.ts";
import type { HttpManifest } from "../../../manifest/http/manifest.ts";
import { NetworkError } from "../../../net/failure.ts";
import { Limiter, type Permit } from "../../../net/limiter/limiter.ts";
import { type Reply, type SendOptions, Transport } from "../../../net/transport.ts";
import { underWay } from "../../../net/waiting.ts";
import { headOf } from "../../../records/decode/text.ts";
import { isHiding } from "../../../records/hiding.ts";
import type { Context, SourceSetup } from "../../source.ts";
import { MAX_WAIT_MS, retryAfterMs } from "./backoff.ts";
import { type Discretion, describeRequest, Received, type Sent, traceOfFailure } from "./received.ts";
import { Transient } from "./retries.ts";

/** The way out for every request of a connection. */
export class Wire {
  readonly limiter: Limiter;
  readonly #transport: Transport;
  readonly #discretion: Discretion;

  constructor(limiter: Limiter, transport: Transport, discretion: Discretion) {
    this.limiter = limiter;
    this.#transport = transport;
    this.#discretion = discretion;
  }

  /** Sends under the permit, and releases it as soon as the body has arrived. With no answer it throws `Transient`. */
  async send(sent: Sent, first: Permit, context: Context, options: SendOptions): Promise<Received> {
    let permit = first;
    const again = async (): Promise<void> => {
      permit.release();
      permit = await this.limiter.acquire(underWay(context), true);
    };
    const sentAt = Date.now();
    try {
      const reply = await this.#transport.send(sent, { ...options, meter: { written: () => permit.written(), again } });
      const isRefused = reply.status === 429 || reply.status === 503;
      if (isRefused) this.honourRetryAfter(reply);
      permit.release(isRefused ? "refused" : "accepted");
      return new Received(this.#discretion, sent, reply, await headOf(reply.body), sentAt, permit);
    } catch (cause) {
      permit.release();
      if (!(cause instanceof NetworkError || cause instanceof PenstockError)) throw cause;
      const { redactor } = this.#discretion;
      context.observer.request(traceOfFailure(redactor, sent, cause.message, sentAt));
      const message = `${describeRequest(redactor, sent)} failed: ${redactor.text(cause.message)}`;
      if (cause instanceof PenstockError) throw new PenstockError(cause.code, message);
      throw cause.isTransient ? new Transient(message) : new PenstockError("source_failed", message);
    }
  }

  /** Pauses the whole connection, unless the wait is longer than any request would sit through. */
  honourRetryAfter(reply: Reply): void {
    const ms = retryAfterMs(reply.headers);
    if (ms && ms <= MAX_WAIT_MS) this.limiter.block(Date.now() + ms);
  }

  async close(): Promise<void> {
    this.#transport.close();
    await this.limiter.close();
  }
}

export function wireOf(setup: SourceSetup, manifest: HttpManifest, isCrowded?: () => boolean): Wire {
  const { platform, project, connection, redactor } = setup;
  const { rateLimit, concurrency } = manifest;
  const limiter = new Limiter({ platform, project, connection, rateLimit, concurrency, isCrowded });
  const hidesValues = Object.values(manifest.nodes).some(({ transformations }) => transformations.some(isHiding));
  return new Wire(limiter, new Transport({ policy: platform.policy, scratch: platform.scratch }), { redactor, hidesValues });
}
