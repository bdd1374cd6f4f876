import { expect, test } from "vitest";
import { googleAnalytics4 } from "../../support/library/googleanalytics4.ts";
import { Trial } from "../../support/library/harness.ts";

test("Google Analytics 4 loads each value into its column, beside an empty property, and then the restated days", async () => {
  const trial = await Trial.of(googleAnalytics4());
  const { first } = await trial.twice();
  expect(first.requests.some(({ json }) => json?.offset === "40")).toBe(true);
  expect(await trial.emptyColumns()).toEqual([]);
});

test.each([
  ["dataLossFromOtherRow", /\(other\)/],
  ["subjectToThresholding", /withheld/],
])("Google Analytics 4 loads a report with %s, and the run is Partial", async (notice, why) => {
  const vendor = googleAnalytics4();
  const trial = await Trial.of(vendor);
  vendor.limits.notices[notice] = true;
  const { errors } = await trial.ends("Partial", { PropertyIds: "101" }, { nodes: ["events"] });
  expect(errors).toMatchObject([{ node: "events", account: "properties/101", message: expect.stringMatching(why) }]);
  await trial.holds("events", vendor.tables().events);
});

test("Google Analytics 4 never loads a sampled report: it narrows the window, or fails", async () => {
  const vendor = googleAnalytics4();
  const trial = await Trial.of(vendor);
  const events = { nodes: ["events"] };
  vendor.limits.unsampledDays = 0;
  expect((await trial.ends("Failed", { PropertyIds: "101" }, events)).message).toMatch(/from a sample, and .* cannot be halved/);
  vendor.limits.unsampledDays = 10;
  await trial.ends("Completed", {}, events);
  await trial.holds("events", vendor.tables().events);
});
