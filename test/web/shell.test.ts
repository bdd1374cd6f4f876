import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { audit, sees, serveConsole, webSandbox } from "./support/console.ts";

test("the printed link signs in, under a strict policy, with under 300 KB of compressed script", async () => {
  const { page, url, server, problems } = await serveConsole(webSandbox());
  const scripts = [];
  page.on("response", (response) => response.request().resourceType() === "script" && scripts.push(response.body()));
  const policy = (await page.goto(url)).headers()["content-security-policy"];
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  expect(policy).not.toMatch(/unsafe|\*|http/);
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  await audit(page, "sign-in");

  await page.goto(server.output.stderr.match(/http:\S+#link=\S+/)[0]);
  await sees(page, "No connections yet");
  expect(page.url()).toBe(`${url}/`);
  const bytes = (await Promise.all(scripts)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  console.log(`The first page has ${Math.round(bytes / 1000)} KB of compressed script.`);
  expect(bytes).toBeLessThan(300_000);
  await audit(page, "home-empty");

  const statusOf = async (path, init) => (await fetch(url + path, init)).status;
  const guess = { headers: { authorization: `Bearer penstock_${"0".repeat(64)}` } };
  const answers = [statusOf("/runs/1"), statusOf("/assets/gone.js"), statusOf("/v1/me"), statusOf("/v1/me", guess)];
  expect(await Promise.all(answers)).toEqual([200, 404, 401, 401]);
  expect(await (await fetch(`${url}/assets/..%2f..%2fpenstock.cjs`)).text()).not.toContain("require");

  // The server goes away: what is shown stays, and the page says so.
  server.kill();
  await sees(page.getByRole("alert"), "could not be reached");
  await sees(page, "No connections yet");

  // The harness does notice a violation.
  await page.evaluate(() => document.head.append(Object.assign(document.createElement("style"), { textContent: "p{}" })));
  await expect.poll(() => problems.filter((problem) => /^Policy: style-src/.test(problem)).length).toBe(1);
  problems.length = 0;
});
