// The real server and real Chromium. A test fails on any policy violation, uncaught error or console error.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { chromium, type Locator, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { httpClient } from "../../../shared/api/http-client.ts";
import { program } from "../../support/programs.ts";
import { eventually, Sandbox } from "../../support/sandbox.ts";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
/** Chromium logs every answer that is not a 2xx. The API's refusals are for the page to show. */
const isRefusal = (message) => /^Failed to load resource/.test(message.text()) && /\/v1\/|favicon/.test(message.location().url);

/** A sandbox that lasts as long as the test. Start its APIs before `openConsole`, which fixes the hosts that the server may reach. */
export function webSandbox(): Sandbox {
  const t = new Sandbox({ timeout: 600_000 });
  onTestFinished(() => t.close());
  return t;
}

export const launchChromium = () => chromium.launch({ executablePath: program("chromium"), args: FLAGS });

async function openBrowser() {
  const browser = await launchChromium();
  const viewport = { width: 1360, height: 860 };
  const context = await browser.newContext({
    viewport,
    locale: "en-GB",
    timezoneId: "Pacific/Auckland",
    reducedMotion: "reduce",
  });
  context.setDefaultTimeout(45_000);
  const problems: string[] = [];
  context.on("console", (message) => message.type() === "error" && !isRefusal(message) && problems.push(message.text()));
  context.on("weberror", (error) => problems.push(error.error().stack));
  context.on("dialog", (dialog) =>
    dialog.type() === "beforeunload" ? dialog.accept() : problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss(),
  );
  await context.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) =>
      console.error(`Policy: ${event.violatedDirective} ${event.blockedURI} ${event.sourceFile}`),
    ),
  );
  onTestFinished(async () => {
    await browser.close();
    expect(problems).toEqual([]);
  });
  return { page: await context.newPage(), problems };
}

/** Starts `penstock serve` with these arguments, and a browser that has not been anywhere. `client` is an admin's. */
export async function serveConsole(t: Sandbox, ...args: string[]) {
  const [{ url, token, process: server }, browser] = await Promise.all([t.serve(...args), openBrowser()]);
  const client = httpClient({ endpoint: url, token });
  return {
    ...browser,
    url,
    client,
    server,
    /** Opens a page as the holder of a token, the admin's by default. */
    async visit(path: string, as = token) {
      await browser.page.goto(`${url}${path}#token=${as}`);
    },
    /** Waits for a run to end. */
    finished: ({ id }) => eventually(() => client.call("getRun", { id }).then((run) => run.endedAt && run), 120_000),
  };
}

/** The same, signed in as an admin, on the home page. */
export async function openConsole(t: Sandbox, ...args: string[]) {
  const web = await serveConsole(t, ...args);
  await web.visit("/");
  await web.page.getByRole("heading", { name: "Home" }).waitFor();
  return web;
}

/** Waits until the text is somewhere in the page or the part of it. */
export async function sees(within: Page | Locator, text: string | RegExp): Promise<void> {
  await within.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Runs axe on the page as it is, in light and dark. With PENSTOCK_SCREENSHOTS set to a folder, it also saves both there. */
export async function audit(page: Page, name: string): Promise<void> {
  const folder = process.env.PENSTOCK_SCREENSHOTS;
  await page.waitForFunction(
    () => ![...document.querySelectorAll('[aria-busy="true"]')].some((element) => element.checkVisibility()),
  );
  await page.evaluate(`window.axe ?? (() => { ${axe.source} })()`);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-mantine-color-scheme="${colorScheme}"]`).waitFor();
    await page.evaluate(() => {
      for (const animation of document.getAnimations()) animation.cancel();
    });
    if (folder) {
      mkdirSync(folder, { recursive: true });
      // The side bar is as tall as the window, so the window is made as tall as the page.
      const size = page.viewportSize();
      await page.setViewportSize({ ...size, height: await page.evaluate(() => document.documentElement.scrollHeight) });
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), caret: "initial" });
      await page.setViewportSize(size);
    }
    // Only colours differ between the two.
    const options = {
      resultTypes: ["violations"],
      preload: false,
      ...(colorScheme === "dark" && { runOnly: ["color-contrast"] }),
    };
    const { violations } = await page.evaluate((given) => window.axe.run(given), options);
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
    );
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}

/** Clicks the button, link or tab of exactly this name. */
export async function press(
  within: Page | Locator,
  name: string | RegExp,
  role: "button" | "link" | "tab" = "button",
): Promise<void> {
  await within.getByRole(role, { name, exact: true }).first().click();
}

/** Presses Tab until it has come to every control on the page. In a group that the arrow keys serve, one control is enough. */
export async function tabThrough(page: Page): Promise<void> {
  const unreached = await page.evaluateHandle(() => {
    const inGroup = (element) =>
      element.matches(
        '[role="tab"][aria-selected="false"], [id^="day-"][tabindex="-1"], .mantine-Pill-remove, [type="radio"]:not(:checked), [role="radio"][aria-checked="false"]',
      );
    const controls = [...document.querySelectorAll(":is(header, main) :is(a, button, input, select, textarea)")];
    const left = new Set(controls.filter((element) => element.checkVisibility() && !element.disabled && !inGroup(element)));
    left.delete(document.activeElement);
    addEventListener("focusin", ({ target }) => left.delete(target));
    return left;
  });
  const size = () => unreached.evaluate((left) => left.size);
  for (let presses = 2 * (await size()) + 10; presses > 0 && (await size()) > 0; presses--) await page.keyboard.press("Tab");
  expect(await unreached.evaluate((left) => [...left].map(({ outerHTML }) => outerHTML))).toEqual([]);
}
