// Chromium on the console of `penstock serve`. The time is from the click until the page shows the result.
import { launchChromium, press, sees } from "../../web/support/console.ts";
import { served, timed } from "./interfaces.ts";
import { NAME } from "./world.ts";

const PATIENCE_MS = 600_000;

/** Fills in the step's page, and gives the button to press and what reads the result. */
async function open(page, visit, client, { run, replay, search, query }) {
  async function ended() {
    await sees(page.getByRole("status"), /Completed|Partial|Failed|Cancelled/);
    return client.call("getRun", { id: page.url().match(/runs\/([\w-]+)/)[1] });
  }
  async function cells(table) {
    const found = page.getByRole("table", { name: table }).getByRole("cell");
    await found.first().waitFor();
    return found;
  }
  if (run?.backfill) {
    await visit(`/connections/${NAME}?tab=backfill`);
    await page.getByLabel(/^From/).fill(run.backfill.from);
    await page.getByLabel(/^To\b/).fill(run.backfill.to);
    return ["Start backfill", ended];
  }
  if (run || replay) {
    await visit(run ? `/connections/${NAME}` : "/dead-letters");
    return [run ? "Run now" : /^Replay CastFailed/, ended];
  }
  if (search) {
    await visit("/ask");
    await page.getByLabel("Words or a question").fill(search);
    const ids = async () =>
      (await (await cells(/^Rows for/)).allInnerTexts()).map((text) => Number(text.match(/^id\W+(\d+)$/)?.[1]));
    return ["Search", ids];
  }
  await visit("/sql");
  await page.getByRole("textbox", { name: "SQL" }).fill(query);
  async function answer() {
    const first = await (await cells("Answer")).nth(1).innerText();
    return { rows: Number((await page.getByRole("heading", { name: / rows$/ }).innerText()).replace(/\D/g, "")), first };
  }
  return ["Run query", answer];
}

export async function console() {
  const browser = await launchChromium();
  return {
    perform: (world, step) =>
      served(world, async ({ url, token, client }) => {
        const page = await browser.newPage({ locale: "en-GB" });
        world.onEnd(() => page.close());
        page.setDefaultTimeout(PATIENCE_MS);
        const [button, result] = await open(page, (path) => page.goto(`${url}${path}#token=${token}`), client, step);
        await page.getByRole("button", { name: button, exact: true }).first().waitFor();
        return timed(() => press(page, button).then(result));
      }),
    close: () => browser.close(),
  };
}
