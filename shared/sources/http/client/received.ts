import { type Address, urlOf } from "../../../net/address.ts";
import type { Permit } from "../../../net/limiter/limiter.ts";
import type { Outgoing, Reply } from "../../../net/transport.ts";
import { REDACTED, type Redactor } from "../../../secrets/redactor.ts";
import type { Observer, Trace } from "../../source.ts";
import { readPair, splitQuery } from "./query.ts";

export interface Sent extends Outgoing {
  /** Made for this request alone, and struck out of whatever shows it. */
  readonly signature?: string;
  /** The URL is itself a credential. */
  readonly isLink?: boolean;
}

const EXCERPT_CHARS = 300;
const DETAIL_CHARS = 256 * 1024;
/** More is read than is shown, so that a secret across the cut is seen whole. */
const OVERLAP_BYTES = 64 * 1024;
/** A link's other values, such as an account's id, may be in the records too, and a dead letter must keep those. */
const SIGNING_NAME = /sig|token|key|secret|auth|credential|grant|code|mac|session/i;
/** For a signed link that turns up where the manifest expects none. */
const SIGNATURE_PARAMETER = /((?:[?&;]|\\u0026)(?:x-(?:amz|goog)-)?(?:sig|signature|security-token)=)[\w%+/=.~-]+/gi;
const WITHHELD = "(not shown: it holds a token)";
const MAY_BE_RAW = "(not quoted, as it may hold values that are hashed or masked: penstock test --verbose shows it)";

export function charsetOf({ headers }: Reply): string | undefined {
  return /charset="?([\w:.-]+)/i.exec(headers["content-type"] ?? "")?.[1];
}

/** Keeps a signed link, and each part of it that could be its signature, out of every message from now on. */
export function hideLink(redactor: Redactor, link: string): void {
  const query = splitQuery(link)[1];
  const signatures = query
    .split("&")
    .map(readPair)
    .filter(([name, value]) => value.length >= (SIGNING_NAME.test(name) ? 8 : 24));
  for (const part of [link, query, ...signatures.map(([, value]) => value)]) redactor.addPassing(part);
}

function shownUrl(redactor: Redactor, { address, isLink, signature }: Sent): string {
  if (signature) redactor.addPassing(signature);
  return redactor.text(isLink ? `${address.origin}/${REDACTED}` : urlOf(address));
}

export function describeRequest(redactor: Redactor, sent: Sent): string {
  return `${sent.method} ${shortened(shownUrl(redactor, sent), 500)}`;
}

/** One line with no control characters. The text must already be redacted. */
export function shortened(text: string, most = EXCERPT_CHARS): string {
  const line = text
    .slice(0, most * 10)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > most ? `${line.slice(0, most)}…` : line;
}

export function traceOfFailure(redactor: Redactor, sent: Sent, error: string, sentAt: number): () => Trace {
  const ms = Date.now() - sentAt;
  return () => ({ method: sent.method, url: shownUrl(redactor, sent), error: redactor.text(error), ms, bytes: 0 });
}

/** What an error must not show. */
export interface Discretion {
  readonly redactor: Redactor;
  /** A node hashes or masks something. Errors are stored, and any good answer may hold that value raw. */
  readonly hidesValues: boolean;
}

/** A request with its whole answer, and the ways to show them. */
export class Received {
  readonly sent: Sent;
  readonly reply: Reply;
  readonly sentAt: number;
  /** Already released. */
  readonly permit: Permit;
  readonly #ms: number;
  readonly #head: Buffer;
  readonly #redactor: Redactor;
  readonly #hidesValues: boolean;

  constructor({ redactor, hidesValues }: Discretion, sent: Sent, reply: Reply, head: Buffer, sentAt: number, permit: Permit) {
    this.permit = permit;
    this.sent = sent;
    this.reply = reply;
    this.sentAt = sentAt;
    this.#ms = Date.now() - sentAt;
    this.#head = head;
    this.#redactor = redactor;
    this.#hidesValues = hidesValues;
  }

  get address(): Address {
    return this.sent.address;
  }

  get isSuccess(): boolean {
    return this.reply.status >= 200 && this.reply.status < 300;
  }

  /** Not redacted. */
  text(mostBytes?: number): string {
    const bytes = this.#head.subarray(0, mostBytes);
    try {
      return new TextDecoder(charsetOf(this.reply)).decode(bytes);
    } catch {
      return bytes.toString();
    }
  }

  /** "GET url answered 404: " and what it `said`, or else the start of its body. */
  describe(said = this.#hidesValues && this.isSuccess ? MAY_BE_RAW : this.text(OVERLAP_BYTES * 2)): string {
    const request = describeRequest(this.#redactor, this.sent);
    const excerpt = shortened(this.#redact(said));
    return `${request} answered ${this.reply.status}${excerpt && `: ${excerpt}`}`;
  }

  report(observer: Observer, holdsToken = false): void {
    observer.request(() => ({
      method: this.sent.method,
      url: shownUrl(this.#redactor, this.sent),
      status: this.reply.status,
      ms: this.#ms,
      bytes: this.reply.body.bytes,
      detail: observer.wantsDetail ? this.#detail(holdsToken) : undefined,
    }));
  }

  #redact(text: string): string {
    return this.#redactor.text(text).replace(SIGNATURE_PARAMETER, `$1${REDACTED}`);
  }

  #detail(holdsToken: boolean): Trace["detail"] {
    const shown = (text: string): string => this.#redact(text).slice(0, DETAIL_CHARS);
    // Node holds a header as one character for each byte.
    const shownHeaders = (headers: object): Record<string, string> =>
      Object.fromEntries(
        Object.entries(headers).map(([name, value]) => [
          name,
          name.endsWith("cookie") ? REDACTED : shown(Buffer.from(String(value), "latin1").toString()),
        ]),
      );
    return {
      requestHeaders: shownHeaders(this.sent.headers),
      requestBody: this.sent.body && shown(this.sent.body.toString()),
      responseHeaders: shownHeaders(this.reply.headers),
      responseBody: holdsToken && this.isSuccess ? WITHHELD : shown(this.text(DETAIL_CHARS + OVERLAP_BYTES)),
    };
  }
}
