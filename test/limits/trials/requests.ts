import { gzipSync } from "node:zlib";
import { expect, onTestFinished, vi } from "vitest";
import { addressOf } from "../../../shared/net/address.ts";
import { Transport } from "../../../shared/net/transport.ts";
import { clientWorld, testContext } from "../../support/client.ts";
import { bearer, items, manifest, secret } from "../../support/documents.ts";
import { reply } from "../../support/sandbox.ts";
import { failureAfter, GB, HOUR, KB, MB, MINUTE, NOWHERE, SECOND, silentPort, times, until } from "../trial.ts";

/** One try of one request, since a run would make five. */
function send(t, port, body?) {
  const transport = new Transport({ policy: { allowHosts: [`127.0.0.1:${port}`] }, scratch: t.dir });
  onTestFinished(() => transport.close());
  return transport.send({ method: "POST", address: addressOf(`http://127.0.0.1:${port}/`), headers: {}, body });
}

const startBody = (response, headers = {}) => void response.writeHead(200, headers).write("[");

export default {
  async "Connecting and sending"(t, seconds) {
    const { port, sockets } = await silentPort();
    const failure = await failureAfter(
      seconds * SECOND,
      () => send(t, port, Buffer.alloc(64 * MB)),
      () => sockets.length > 0,
    );
    expect(failure).toContain(`no connection was made within ${seconds} s`);
  },

  async "Waiting for an answer's headers"(t, seconds) {
    const { port, requests } = await t.api(() => undefined);
    const failure = await failureAfter(
      seconds * SECOND,
      () => send(t, port),
      () => requests.length > 0,
    );
    expect(failure).toContain(`no answer came within ${seconds} s`);
  },

  async "Silence inside a body"(t, seconds) {
    const { port, requests } = await t.api((_, response) => startBody(response));
    const failure = await failureAfter(
      seconds * SECOND,
      () => send(t, port),
      () => requests.length > 0,
    );
    expect(failure).toContain(`no more of the body came within ${seconds} s`);
  },

  async "Those three, for a token"(_, connect, headers, idle) {
    const world = clientWorld();
    const api = await world.api(() => reply(400));
    const exchange = { method: "POST", url: `${api.url}/token`, body: { key: "{{ parameters.Key }}" }, tokenPath: ["token"] };
    const top = {
      parameters: { Key: secret },
      authentication: { type: "tokenExchange", exchange, inject: bearer("auth.token") },
    };
    const spy = vi.spyOn(Transport.prototype, "send");
    onTestFinished(() => spy.mockRestore());
    await (await world.open(manifest(api, {}, top), { Key: "key-of-the-trial" })).failure();
    expect(spy.mock.calls[0][1].timeouts).toEqual({
      connectMs: connect * SECOND,
      headersMs: headers * SECOND,
      idleMs: idle * SECOND,
    });
  },

  async Redirects(t, most) {
    let hops = most;
    const api = await t.api(({ query: { hop = 0 } }) =>
      hop < hops ? reply(302, "", { location: `/items?hop=${Number(hop) + 1}` }) : { data: items(1, 2) },
    );
    await t.completes(manifest(api, { isFullRefresh: true }));
    hops++;
    await t.stops(manifest(api, { isFullRefresh: true }), `more than ${most} times`);
    await t.hasIds([1, 2]);
  },

  async "An answer's headers"(t, kilobytes) {
    const padded = (size) => reply(200, { data: items(1, 2) }, { padding: "a".repeat(size * KB) });
    const api = await t.spares(
      () => padded(kilobytes),
      `headers are over the limit of ${kilobytes} KB`,
      {},
      padded(kilobytes - 1),
    );
    expect(api.requests).toHaveLength(2);
  },

  "An answer's body": (t, gigabytes) =>
    t.spares(
      (_, response) => void response.writeHead(200, { "content-length": gigabytes * GB + 1 }).write(Buffer.alloc(8 * MB, " ")),
      `over the limit of ${gigabytes} GB`,
    ),

  "Waits of one request, in all": (t, hours) =>
    t.spares(() => reply(429, "", { "retry-after": (hours * HOUR) / SECOND + 1 }), `over the limit of ${hours} h`),

  async "Answers of 429 to one request"(_, most, minutes) {
    const world = clientWorld();
    const api = await world.api(() => reply(429, "", { "retry-after": Math.ceil((minutes * 60) / (most - 1)) }));
    const { failure } = await world.open(manifest(api), {}, testContext(HOUR));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    let error;
    failure().then((thrown) => (error = thrown));
    await until(() => vi.advanceTimersByTime(MINUTE / 6) && error);
    expect(error.message).toContain(`gave up after ${most} attempts in ${minutes} min`);
  },

  "Requests in flight": (t, most) =>
    t.validUpTo(most, (concurrency) => manifest(NOWHERE, {}, { concurrency }), `at most ${most}`),

  "Expansion by `Content-Encoding` (gzip, deflate, br)"(t, ratio, megabytes) {
    const member = gzipSync(Buffer.alloc(16 * MB, " "));
    const body = Buffer.concat([...times(megabytes / 16, () => member), gzipSync("0")]);
    const words = `over the limit of ${megabytes} MB once it is expanded (${ratio} times`;
    return t.spares(() => reply(200, body, { "content-encoding": "gzip" }), words);
  },
};
