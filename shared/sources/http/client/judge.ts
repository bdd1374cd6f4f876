import { setImmediate as nextTurn } from "node:timers/promises";
import { PenstockError } from "../../../core/errors.ts";
import { valueAt } from "../../../core/paths.ts";
import type { HttpNode, ResponseFilter } from "../../../manifest/http/manifest.ts";
import { urlOf } from "../../../net/address.ts";
import { type Decoded, decode, Undecodable } from "../../../records/decode/index.ts";
import { expectedColumns, recordShapeOf } from "../../../records/shape-of.ts";
import type { Observer, SourceSetup } from "../../source.ts";
import { graphqlErrors, matchingFilter } from "./filters.ts";
import { charsetOf, hideLink, type Received } from "./received.ts";
import { isTransientStatus, Transient } from "./retries.ts";
import type { Answer, Call, OtherAnswer } from "./types.ts";

/** The credential was refused: renew it, or fail with this. */
export interface Rejected {
  readonly kind: "rejected";
  describe(): string;
}

const KINDS = { IGNORE: "ignored", SPLIT_WINDOW: "splitWindow", RESYNC: "resync" } as const;
/** Decoding this much holds the thread long enough that the next request should leave first. */
const SLOW_BYTES = 64 * 1024;
const MAX_ERROR_BYTES = 1024 * 1024;

type Reading = Pick<Decoded, "document" | "fault">;

/** Says what an answer means: records, something for the reader to act on, another try (`Transient`), or a failure. */
export class Judge {
  readonly #setup: SourceSetup;
  readonly #columns = new WeakMap<HttpNode, ReturnType<typeof expectedColumns>>();

  constructor(setup: SourceSetup) {
    this.#setup = setup;
  }

  async judge(call: Call, received: Received, observer: Observer): Promise<Answer | Rejected> {
    const result = received.isSuccess ? await this.#decode(call, received) : undefined;
    const decoded = result instanceof Error ? undefined : result;
    try {
      const reading = decoded?.document === undefined ? await this.#readError(call, received) : decoded;
      if (call.linksAt) this.#hideLinks(valueAt(reading.document, call.linksAt));
      const verdict = this.#verdict(call, received, reading, observer);
      if (verdict) {
        await decoded?.dispose();
        return verdict;
      }
      if (!decoded) throw this.#unreadable(result as Error, received);
      const { status, headers, body } = received.reply;
      const describe = (): string => received.describe();
      return {
        kind: "ok",
        status,
        headers,
        url: urlOf(received.address),
        sentAt: received.sentAt,
        bytes: body.bytes,
        decoded,
        describe,
      };
    } catch (error) {
      await decoded?.dispose();
      throw error;
    }
  }

  /** `undefined` for a good answer. */
  #verdict(call: Call, received: Received, { document, fault }: Reading, observer: Observer): OtherAnswer | Rejected | undefined {
    const { status } = received.reply;
    const filter = matchingFilter(call.node.errorHandler?.responseFilters ?? [], received, document);
    const said = fault ?? (call.request?.graphql && graphqlErrors(document));
    if (!filter && received.isSuccess && said === undefined) return undefined;

    const describe = (): string => received.describe(filter?.message ?? said);
    const action: ResponseFilter["action"] | undefined = filter?.action;
    if ((action === "WARN" || action === "PARTIAL") && fault === undefined) {
      observer.log(action === "WARN" ? "warn" : "error", describe());
      return undefined;
    }
    if (fault === undefined && (action ?? "IGNORE") === "IGNORE" && call.passStatuses?.includes(status)) {
      return { kind: "status", status, describe };
    }
    if (action === "IGNORE" || action === "SPLIT_WINDOW" || action === "RESYNC") return { kind: KINDS[action], status, describe };
    if (action ? action === "REAUTH" : status === 401) return { kind: "rejected", describe };
    if (
      action ? action === "RETRY" || action === "THROTTLE" : isTransientStatus(status) && (fault === undefined || status === 429)
    ) {
      throw new Transient(describe(), received.reply, filter);
    }
    throw new PenstockError("source_failed", describe());
  }

  async #decode({ node, selector }: Call, received: Received): Promise<Decoded | Undecodable | PenstockError> {
    const { responseFormat: format = "json", recordPath, compression, csv, keysAsRows } = selector;
    const { reply } = received;
    if (format === "csv" && !this.#columns.has(node)) this.#columns.set(node, expectedColumns(recordShapeOf(node)));
    if (reply.body.bytes > SLOW_BYTES) await nextTurn();
    try {
      const { scratch } = this.#setup.platform;
      const columns = this.#columns.get(node);
      return await decode(reply.body, {
        format,
        recordPath,
        compression,
        csv,
        keysAsRows,
        columns,
        charset: charsetOf(reply),
        scratch,
      });
    } catch (error) {
      if (error instanceof Undecodable || error instanceof PenstockError) return error;
      throw error;
    }
  }

  /** An error is JSON or XML whatever the format of the records. It is parsed only when something would look at it. */
  async #readError({ node, request, selector }: Call, received: Received): Promise<Reading> {
    const isXml = selector.responseFormat === "xml" || request?.bodyFormat === "xml";
    const isWanted = isXml || request?.graphql || node.errorHandler?.responseFilters.some(({ bodyMatch }) => bodyMatch);
    const { reply } = received;
    if (!isWanted || reply.body.bytes > MAX_ERROR_BYTES) return { document: undefined };
    const format = received.text(256).trimStart().startsWith("<") ? "xml" : "json";
    try {
      return await decode(reply.body, {
        format,
        recordPath: [],
        charset: charsetOf(reply),
        scratch: this.#setup.platform.scratch,
      });
    } catch (error) {
      if (error instanceof Undecodable || error instanceof PenstockError) return { document: undefined };
      throw error;
    }
  }

  #unreadable(error: Error, received: Received): Error {
    const why = this.#setup.redactor.text(error.message);
    const message = `${received.describe()} — ${why}`;
    return error instanceof PenstockError ? new PenstockError(error.code, message) : new Transient(message);
  }

  #hideLinks(links: unknown): void {
    for (const link of [links].flat()) if (typeof link === "string") hideLink(this.#setup.redactor, link);
  }
}
