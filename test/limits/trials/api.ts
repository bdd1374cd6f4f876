import { expect, onTestFinished, vi } from "vitest";
import { Control } from "../../support/control.ts";
import { MB, nested, SECOND, times } from "../trial.ts";

export default {
  async "A request's body"(t, megabytes, depth) {
    const body = (size) => '{"sql":"select 1"}'.padEnd(size);
    await t.answers("POST /query", body(megabytes * MB));
    await t.rejects("POST /query", body(megabytes * MB + 1), `over the limit of ${megabytes} MB`);
    for (const levels of [depth, MB]) {
      await t.rejects("POST /query", `{"sql":${nested(levels, 0)}}`, `nested more than ${depth} levels deep`);
    }
  },

  async "Calls by one token or member"(_, most, status) {
    const control = new Control();
    const [token, other] = [await control.token("business"), await control.token("business")];
    const call = (bearer) => control.app.request("/v1/me", { headers: { authorization: `Bearer ${bearer}` } });
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    for (let calls = 0; calls < most; calls++) expect((await call(token)).status).toBe(200);
    const refused = await call(token);
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([status, "1"]);
    expect(await refused.text()).toContain(`limit of ${most} calls a second`);
    expect((await call(other)).status).toBe(200);
    vi.advanceTimersByTime(SECOND);
    expect((await call(token)).status).toBe(200);
  },

  async "A page"(t, _, most) {
    await t.answers(`GET /runs?limit=${most}`);
    await t.rejects(`GET /runs?limit=${most + 1}`, undefined, `at most ${most}`);
  },

  "Dead-letter ids in one request": (t, most) =>
    t.rejects("POST /dead-letters/discard", { ids: times(most + 1, (index) => `a${index}`) }, `at most ${most} items`),

  async "Scopes of a token or a member"(t, most) {
    const grant = (count) => ({ role: "business", scopes: times(count, (index) => `s${index}`) });
    for (const route of ["POST /tokens", "PUT /members/someone"]) {
      await t.answers(route, grant(most));
      await t.rejects(route, grant(most + 1), `at most ${most} items`);
    }
  },

  async "A body to infer fields from"(t, most) {
    await t.answers("POST /infer", { body: '[{"id":1}]'.padEnd(most) });
    await t.rejects("POST /infer", { body: "[]".padEnd(most + 1) }, `at most ${most} characters`);
  },
};
