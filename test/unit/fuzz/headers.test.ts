import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { delayMs, retryAfterMs } from "../../../shared/sources/http/client/backoff.ts";
import { items, manifest } from "../../support/documents.ts";
import { between, fuzz, oneOf, textFrom } from "../../support/fuzz.ts";
import { loaderWith } from "../../support/run.ts";
import { reply } from "../../support/sandbox.ts";

const NOW = Date.UTC(2026, 2, 1, 12);
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** The three dates of HTTP, and what else APIs send. */
const SPELLINGS = {
  fixdate: (date) => date.toUTCString(),
  rfc850: (date) => date.toUTCString().replace(/^\w+, (\d+) (\w+) \d\d/, `${WEEKDAYS[date.getUTCDay()]}, $1-$2-`),
  asctime: (date) =>
    date.toUTCString().replace(/, (\d+) (\w+) (\d+) (\S+) GMT/, (_, d, m, y, t) => ` ${m} ${d.replace(/^0/, " ")} ${t} ${y}`),
  iso: (date) => date.toISOString(),
  isoWithoutZone: (date) => date.toISOString().slice(0, 19),
  sql: (date) => date.toISOString().slice(0, 19).replace("T", " "),
  epoch: (date) => String(date / 1000),
  epochMs: (date) => String(Number(date)),
  seconds: (date) => String((date - NOW) / 1000),
  withUnit: (date) => `${(date - NOW) / 1000}s`,
  inWords: (date) => `${(date - NOW) / 1000} seconds`,
  go: (date) => `${Math.floor((date - NOW) / 60_000)}m${date.getUTCSeconds()}s`,
};

describe("a time to wait for", () => {
  beforeEach(() => {
    vi.stubEnv("TZ", "Pacific/Auckland");
    vi.useFakeTimers({ toFake: ["Date"], now: NOW });
  });
  afterEach(() => void vi.useRealTimers().unstubAllEnvs());

  test.each(Object.keys(SPELLINGS))("is read as %s, in any zone of this machine", (name) =>
    fuzz(100, [between(0, 900_000)], async (seconds) => {
      const text = SPELLINGS[name](new Date(NOW + seconds * 1000));
      expect(retryAfterMs({ "retry-after": text }), text).toBe(seconds * 1000);
      const backoff = { type: "waitUntilTimeFromHeader", header: "Reset" };
      expect(await delayMs({ failures: 1, isThrottled: false, headers: { reset: text }, backoff })).toBe(seconds * 1000);
    }),
  );

  test("is measured on the server's clock when ours is off", () =>
    fuzz(100, [oneOf("fixdate", "rfc850", "asctime"), between(10, 100_000)], (name, behind) => {
      const [date, until] = [0, 30].map((later) => SPELLINGS[name](new Date(NOW + (later - behind) * 1000)));
      expect(retryAfterMs({ date, "retry-after": until })).toBe(30_000);
    }));

  test("is never made up from text that has no time in it", () =>
    fuzz(1000, [textFrom(["soon", "-", "1", "20", " ", ",", "/", "+", "May"], 5)], (text) => {
      if (!/^ *\d+ *$/.test(text)) expect(retryAfterMs({ "retry-after": text }), text).toBeUndefined();
    }));
});

test("a link or a cursor that a header carries as UTF-8 is followed as it was sent", async () => {
  const raw = Buffer.from("Zürich").toString("latin1");
  const { api, loader } = await loaderWith(({ query, headers }) => {
    if (query.after === "Zürich" || headers.after === raw) return { data: items(2, 2) };
    if (query.after ?? headers.after) return { data: [] };
    return reply(200, Buffer.from(JSON.stringify({ data: items(1, 1) })), { link: `</items?after=${raw}>; rel=next`, next: raw });
  });
  const byHeader = { type: "cursor", cursor: { from: "header", header: "Next" }, inject: { into: "header", name: "After" } };
  for (const pagination of [{ preset: "linkHeader" }, byHeader]) {
    expect(await loader.completes(manifest(api, { pagination }))).toMatchObject({ in: 2 });
  }
});
