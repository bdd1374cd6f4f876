import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Pause } from "../../../shared/core/pause.ts";
import { credentialsKey } from "../../../shared/secrets/vault.ts";
import { clientWorld, testContext } from "../../support/client.ts";
import { startClock } from "../../support/clock.cjs";
import { items, manifest, range, secret } from "../../support/documents.ts";
import { reply } from "../../support/sandbox.ts";

const data = { data: items(1, 1) };
const GIVEN = { Secret: "client secret/1", Refresh: "refresh-0" };

/** Its refresh tokens are single-use, and only the latest access token is good. */
async function oauthWorld({ spec = {}, overrides = {}, top = {}, answer = {} } = {}) {
  const world = clientWorld();
  const server = { turn: 0, live: "", refresh: "refresh-0", onToken: async () => {}, onData: async () => undefined };
  const api = await world.api(async (request) => {
    if (request.path !== "/token") {
      const isLive = request.headers.authorization === `Bearer ${server.live}`;
      return (await server.onData(request)) ?? (isLive ? data : reply(401, `bad ${request.headers.authorization}`));
    }
    const given = new URLSearchParams(request.text).get("refresh_token");
    if (given !== server.refresh) return reply(400, { error: "invalid_grant", given });
    server.live = `access-${++server.turn}`;
    server.refresh = `refresh-${server.turn}`;
    await server.onToken();
    return { access_token: server.live, refresh_token: server.refresh, expires_in: "3600", ...answer };
  });
  const authentication = {
    type: "oauth2",
    tokenUrl: `${api.url}/token`,
    clientId: "app",
    clientSecret: "{{ parameters.Secret }}",
    refreshToken: "{{ parameters.Refresh }}",
  };
  const parameters = { Secret: secret, Refresh: secret };
  const open = (given = {}, context = testContext(), more = {}) =>
    world.open(
      manifest(api, overrides, { parameters, authentication: { ...authentication, ...spec, ...more }, ...top }),
      { ...GIVEN, ...given },
      context,
    );
  return { world, api, server, open };
}

describe("a token", () => {
  test("serves all workers, and is renewed once for all of them", async () => {
    const { server, open } = await oauthWorld();
    server.onToken = () => sleep(50);
    const workers = [await open(), await open(), await open()];
    const burst = () => Promise.all(workers.flatMap(({ rows }) => range(1, 10).map(() => rows())));
    await burst();
    expect(server.turn).toBe(1);
    server.live = "revoked";
    await burst();
    expect(server.turn).toBe(2);
    expect(JSON.stringify(workers.map(({ context }) => context.traces))).not.toMatch(/access-\d|refresh-\d|secret%2F1/);
  });

  test("is renewed before it expires", async () => {
    const { api, server, open } = await oauthWorld();
    const { rows } = await open();
    await rows();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_590_000 });
    onTestFinished(() => vi.useRealTimers());
    await rows();
    expect([server.turn, api.requests.length]).toEqual([2, 4]);
  });

  test("that is refused again after one renewal fails the request", async () => {
    const { server, open } = await oauthWorld();
    server.onData = async ({ headers }) => reply(401, `bad ${headers.authorization}`);
    expect((await (await open()).failure()).message).toMatch(/answered 401: bad Bearer <redacted>$/);
    expect(server.turn).toBe(2);
  });

  test("is renewed by a REAUTH filter", async () => {
    const errorHandler = { responseFilters: [{ bodyMatch: { path: ["code"], equals: 190 }, action: "REAUTH" }] };
    const { server, open } = await oauthWorld({ overrides: { errorHandler } });
    server.onData = async () => (server.turn === 1 ? { code: 190 } : undefined);
    expect([await (await open()).rows(), server.turn]).toEqual([data.data, 2]);
  });

  test("that is refused is asked for once, however many requests want it", async () => {
    const { api, open } = await oauthWorld();
    const { failure } = await open({ Refresh: "refresh-wrong" });
    await Promise.all(range(1, 20).map(() => failure()));
    expect((await failure()).message).toMatch(/^The token request POST .* answered 400: .*invalid_grant.*<redacted>/);
    expect(api.requests.length).toBe(1);
  });

  test("under a dead process's lease is renewed at once", async () => {
    const { server, open } = await oauthWorld();
    const { platform, rows } = await open();
    await rows();
    const [item] = await platform.store.query(credentialsKey("default", "acme", "").pk);
    expect(JSON.stringify(item)).not.toMatch(/access-1|refresh-1/);
    await platform.store.put(item.key, { ...item.value, lease: { process: "killed", until: Date.now() + 3_600_000 } });
    server.live = "revoked";
    expect(await rows()).toEqual(data.data);
  });
});

describe("a rotated refresh token", () => {
  test("wins, also under other settings, until the user supplies a different one", async () => {
    const { server, open } = await oauthWorld();
    await (await open()).rows();
    await (await open({ Secret: "another secret" }, testContext(), { scope: "read" })).rows();
    expect(server.turn).toBe(2);
    server.refresh = "from-a-new-consent";
    await (await open({ Refresh: server.refresh })).rows();
    expect(server.turn).toBe(3);
  });

  test("is kept when the task is stopped during the exchange", async () => {
    const { server, open } = await oauthWorld();
    const context = testContext();
    server.onToken = () => {
      context.pause();
      context.stop();
      return sleep(30);
    };
    expect(await (await open({}, context)).failure()).toBeInstanceOf(Pause);
    expect([await (await open()).rows(), server.turn]).toEqual([data.data, 1]);
  });

  test("is stored before the access token is used, though the store falters", async () => {
    const { server, open } = await oauthWorld();
    const { platform, rows } = await open();
    const events = [];
    const put = platform.store.put;
    vi.spyOn(platform.store, "put").mockImplementation(async (key, value, options) => {
      if (value.sealed && events.push("save") === 1) throw new Error("throttled");
      return put(key, value, options);
    });
    server.onData = async () => void events.push("use");
    await rows();
    expect(events).toEqual(["save", "save", "use"]);
  });

  test("is stored by the next request of a process whose store failed for a long time", async () => {
    const { server, open } = await oauthWorld();
    const { platform, failure, rows } = await open();
    onTestFinished(startClock().stop);
    server.onToken = async () => void vi.spyOn(platform.store, "put").mockRejectedValue(new Error("disk full"));
    expect((await failure()).message).toBe("disk full");
    vi.restoreAllMocks();
    expect([await rows(), server.turn]).toEqual([data.data, 1]);
  });

  test("gives way to the one before it, if the server honours only that", async () => {
    const { server, open } = await oauthWorld();
    await (await open()).rows();
    Object.assign(server, { live: "revoked", refresh: "refresh-0" });
    expect([await (await open()).rows(), server.turn]).toEqual([data.data, 2]);
  });

  test("that was lost with a killed worker is named as the cause, until another is given", async () => {
    const { server, open } = await oauthWorld({ spec: { authorizeUrl: "https://example.com/consent" } });
    const { platform, rows } = await open();
    let left;
    server.onToken = async () => {
      [left] = await platform.store.query(credentialsKey("default", "acme", "").pk);
    };
    await rows();
    await platform.store.put(left.key, { ...left.value, lease: { ...left.value.lease, process: "killed" } });
    for (const _ of [1, 2]) {
      const { message } = await (await open()).failure();
      expect(message).toMatch(/invalid_grant.*renewal that began at 20.* was cut off.*penstock connection authorize acme$/);
    }
    expect(await (await open({ Refresh: server.refresh })).rows()).toEqual(data.data);
  });

  test("that was revoked is not blamed on a renewal", async () => {
    const { server, open } = await oauthWorld();
    await (await open()).rows();
    Object.assign(server, { live: "revoked", refresh: "revoked" });
    for (const _ of [1, 2]) expect((await (await open()).failure()).message).toMatch(/has expired or was revoked.*set .*Refresh/);
  });

  test("is kept when the rest of the answer is of no use", async () => {
    const { server, open } = await oauthWorld();
    const { message } = await (await open({}, testContext(), { capture: { host: ["instance"] } })).failure();
    expect(message).toMatch(/nothing at instance; its keys are access_token, refresh_token, expires_in$/);
    expect([await (await open()).rows(), server.turn]).toEqual([data.data, 2]);
  });
});

describe("variants", () => {
  test("clientAuth basic, with more fields", async () => {
    const { api, open } = await oauthWorld({ spec: { clientAuth: "basic", scope: "a b", tokenParameters: { audience: "x" } } });
    await (await open()).rows();
    expect(api.requests[0].text).toBe("grant_type=refresh_token&refresh_token=refresh-0&scope=a+b&audience=x");
    expect(atob(api.requests[0].headers.authorization.slice(6))).toBe("app:client%20secret%2F1");
  });

  test("a captured host is used only within allowedHosts", async () => {
    const answer = {};
    const top = { baseUrl: "{{ auth.host }}/v2" };
    const { world, open } = await oauthWorld({ spec: { capture: { host: ["instance"] } }, top, answer });
    const tenant = await world.api(() => data);
    answer.instance = tenant.url;
    top.allowedHosts = ["*.example.com"];
    expect((await (await open()).failure()).message).toMatch(/outside allowedHosts/);
    expect(tenant.connections).toBe(0);
    top.allowedHosts = [`127.0.0.1:${tenant.port}`];
    const { rows, context } = await open();
    await rows();
    expect([context.traces[0].url, tenant.requests[0].headers.authorization]).toEqual([
      `${tenant.url}/v2/items`,
      "Bearer access-1",
    ]);
  });

  test("tokenExchange retries, finds its token, and never shows one that it missed", async () => {
    const world = clientWorld();
    const api = await world.api(({ path, json, query }) => {
      if (path !== "/login") return query.t === "issued-for-key-1" ? data : reply(401);
      return api.requests.length === 1 ? reply(503, "", { "retry-after": "0" }) : { session: { id: `issued-for-${json.key}` } };
    });
    const open = (tokenPath) => {
      const exchange = { url: `${api.url}/login`, body: { key: "{{ parameters.Key }}" }, tokenPath };
      const authentication = {
        type: "tokenExchange",
        exchange,
        inject: { into: "query", name: "t", format: "{{ auth.token }}" },
      };
      return world.open(manifest(api, {}, { parameters: { Key: secret }, authentication }), { Key: "key-1" });
    };
    const [right, wrong] = [await open(["session", "id"]), await open(["token"])];
    expect(await right.rows()).toEqual(data.data);
    const { message } = await wrong.failure();
    expect(message).toMatch(/nothing at token; its keys are session$/);
    expect(JSON.stringify([right.context.traces, wrong.context.traces])).not.toMatch(/issued-for/);
  });
});
