import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { Control, refusal } from "../../support/control.ts";
import { connection } from "../../support/documents.ts";

const TOKEN = "T0KEN-8842";
const hooked = (url) => connection("shop", { connector: "hello-world", webhook: { url } });
const shop = { connection: "shop" };

test("a webhook's URL is neither stored nor shown, and its mask keeps it", async () => {
  const control = new Control();
  const { admin } = control;
  const hook = await control.api(() => ({}));
  await control.apply(hooked(`${hook.url}/${TOKEN}`));
  const { spec, revision } = await admin.call("getConnection", shop);
  expect(spec.webhook.url).toBe(`${hook.url}/********`);
  expect(JSON.stringify(await control.platform.store.query("default#connections"))).not.toContain(TOKEN);
  await control.apply(hooked(`${hook.url}/${TOKEN}`));
  expect(await admin.call("saveConnection", { ...shop, spec })).toMatchObject({ revision });
  expect((await refusal(control.apply(hooked("https://other.example.com/********")))).message).toMatch(/whole URL/);
  await control.run("shop");
  await control.apply(hooked(`${hook.url}/next`));
  await control.run("shop");
  expect(hook.requests.map(({ path }) => path)).toEqual([`/${TOKEN}`, "/next"]);
});

test("a delivery is signed with the connection's key", async () => {
  const control = new Control();
  const hook = await control.api(() => ({}));
  await control.apply(hooked(hook.url));
  const run = await control.run("shop");
  const { key } = await control.admin.call("getWebhookKey", shop);
  const [{ headers, text }] = hook.requests;
  const hmac = createHmac("sha256", Buffer.from(key.replace("whsec_", ""), "base64"));
  const signature = hmac.update(`${run.id}.${headers["webhook-timestamp"]}.${text}`).digest("base64");
  expect(headers).toMatchObject({ "webhook-id": run.id, "webhook-signature": `v1,${signature}` });
  expect(Math.abs(headers["webhook-timestamp"] - Date.now() / 1000)).toBeLessThan(300);
});
