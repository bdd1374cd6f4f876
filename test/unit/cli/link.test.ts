import { expect, onTestFinished, test, vi } from "vitest";
import { ownerSignIn, withConsole } from "../../../cli/console.ts";
import { Control } from "../../support/control.ts";

function served() {
  const owner = ownerSignIn();
  const app = withConsole(new Control({ operator: owner.operator }).app, {}, [], owner);
  const ask = (method, path, secret) => app.request(path, { method, headers: { authorization: `Bearer ${secret}` } });
  const code = new URLSearchParams(owner.fragment.slice(1)).get("link");
  const redeem = async (given = code) => (await (await ask("POST", "/link", given)).json()).token;
  return { code, redeem, statusAs: async (secret) => (await ask("GET", "/v1/me", secret)).status };
}

test("the printed link holds no token, and its code is good once", async () => {
  const { code, redeem, statusAs } = served();
  expect([await statusAs(code), await redeem("wrong")]).toEqual([401, undefined]);
  expect(await statusAs(await redeem())).toBe(200);
  expect(await redeem()).toBeUndefined();
});

test("the code is of no use after five minutes", async () => {
  const { redeem } = served();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 5 * 60_000);
  onTestFinished(() => clock.mockRestore());
  expect(await redeem()).toBeUndefined();
});
