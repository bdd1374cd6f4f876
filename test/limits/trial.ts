// What trials are made of. A trial is named after its row of docs/limits.md, and is given that row's numbers.
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import { items, manifest } from "../support/documents.ts";
import { Sandbox } from "../support/sandbox.ts";

export const [KB, MB, GB] = [2 ** 10, 2 ** 20, 2 ** 30];
export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** For a document that is only checked. */
export const NOWHERE = { url: "https://api.example.com" };

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const keyed = (count, make) => Object.fromEntries(times(count, (index) => [`k${index}`, make(index)]));
export const nested = (depth, inner = "") => `${"[".repeat(depth)}${inner}${"]".repeat(depth)}`;

/** A sandbox whose every command runs under a cap. */
export class Trial extends Sandbox {
  #served;

  constructor() {
    super({ timeout: 200_000 });
    this.cap();
  }

  /** The most memory, and processor time, of one process. */
  cap({ megabytes = 512, seconds = 10 } = {}) {
    this.env.LIMITS_CAP = JSON.stringify({ megabytes, seconds });
    this.env.NODE_OPTIONS = `--max-old-space-size=${megabytes} --require ${JSON.stringify(join(import.meta.dirname, "cap.cjs"))}`;
  }

  /** The command fails by itself, with these words and no stack trace. */
  async refuses(words, ...args) {
    const { code, text } = await this.cli(...args);
    expect(text.slice(0, 3000)).toContain(words);
    expect(text).not.toMatch(/^\s+at |OVER THE CAP/m);
    expect([1, 2]).toContain(code);
  }

  async accepts(...args) {
    const { code, text } = await this.cli(...args);
    expect(code, text.slice(0, 3000)).toBe(0);
  }

  invalid = (document, words) => this.refuses(words, "validate", "-f", this.file("document", document));
  valid = (document) => this.accepts("validate", "-f", this.file("document", document));

  /** The document that is made for this size is valid, and the next is not. */
  async validUpTo(size, make, words) {
    await this.invalid(make(size + 1), words);
    await this.valid(make(size));
  }

  /** The run fails with these words, and commits nothing. */
  async stops(document, words, ...args) {
    const run = await this.fails(document, {}, ...args);
    expect(run.errors[0].message).toContain(words);
    expect(run.out).toBe(0);
  }

  /** Fills a table, meets the limit in a full refresh of it, and finds the table as it was. */
  async spares(handler, words, node = {}, first = { data: items(1, 2) }) {
    let isFilled = false;
    const api = await this.api((...given) => (isFilled ? handler(...given) : first));
    const document = manifest(api, { isFullRefresh: true, ...node });
    await this.completes(document);
    isFilled = true;
    await this.stops(document, words);
    await this.hasIds([1, 2]);
    return api;
  }

  /** Calls a `penstock serve`, which starts with the first call. A body is JSON text or a value. */
  async http(route, body?) {
    this.#served ??= this.serve();
    const { url, token, process: server } = await this.#served;
    const [method, path] = route.split(" ");
    const request = { method, headers: { authorization: `Bearer ${token}` } };
    const response = await fetch(`${url}/v1${path}`, {
      ...request,
      body: typeof body === "object" ? JSON.stringify(body) : body,
    }).catch((error) => expect.fail(`${error.cause}\n${server.output.stderr}`));
    return { status: response.status, text: (await response.text()).slice(0, 3000) };
  }

  /** The call is refused with these words, and the server goes on. */
  async rejects(route, body, words) {
    const { status, text } = await this.http(route, body);
    expect(text).toContain(words);
    expect([400, 413]).toContain(status);
    await this.answers("GET /me");
  }

  async answers(route, body?) {
    const { status, text } = await this.http(route, body);
    expect(status, text).toBe(200);
  }
}

/** A loopback port that takes connections and never reads or answers. */
export async function silentPort() {
  const sockets = [];
  const server = createServer({ pauseOnConnect: true }, (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { port: server.address().port, sockets };
}

/** Waits in real time, whatever the clock says. */
export async function until(isSo) {
  while (!isSo()) await sleep(5);
}

/**
 * Starts work on a stopped clock. Once `isWaiting`, the work is still under way a second before `ms`, and has failed a second after.
 * Gives its message.
 */
export async function failureAfter(ms, start, isWaiting) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"] });
  try {
    let outcome;
    start().then(
      () => (outcome = "it did not fail"),
      (error) => (outcome = error.message),
    );
    await until(() => outcome ?? isWaiting());
    await sleep(200);
    await vi.advanceTimersByTimeAsync(ms - SECOND);
    await sleep(50);
    expect(outcome).toBeUndefined();
    await vi.advanceTimersByTimeAsync(2 * SECOND);
    for (let tries = 0; tries < 1000 && outcome === undefined; tries++) await sleep(10);
    return outcome;
  } finally {
    vi.useRealTimers();
  }
}

/** No stopped clock reaches `AbortSignal.timeout`, so a signal that is asked for with this very time ends at once. */
export function hasten(ms) {
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  const spy = vi.spyOn(AbortSignal, "timeout").mockImplementation((asked) => timeout(asked === ms ? 50 : asked));
  onTestFinished(() => spy.mockRestore());
}
