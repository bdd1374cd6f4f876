import { expect, test } from "vitest";
import { Trial } from "../../support/library/harness.ts";
import { firstOf } from "../../support/library/kit.ts";
import { shopify } from "../../support/library/shopify.ts";

test("Shopify waits out its throttle, loads an order's 300 lines, and then what changed or was deleted", async () => {
  const trial = await Trial.of(shopify());
  const throttled = { errors: [{ message: "Throttled", extensions: { code: "THROTTLED" } }] };
  trial.intercept = firstOf(8, ({ json }) => json?.query.includes("page: customers"), throttled);
  expect((await trial.twice()).first.warnings).toEqual([]);
  expect(await trial.emptyColumns()).toEqual([]);
});

test("Shopify takes an access token, and fails the nodes of orders that a scope would hide, and of a bulk operation that is refused", async () => {
  const trial = await Trial.of(shopify(["read_orders"]));
  const refused = { data: { run: { bulkOperation: null, userErrors: [{ message: "Access denied for inventoryItems" }] } } };
  trial.intercept = ({ json }) => (json?.variables?.query?.includes("inventoryItems") ? refused : undefined);
  const { errors } = await trial.ends("Partial", { AuthType: "access_token", AccessToken: "shpat_1" });
  const hidden = errors.filter((error) => error.message.includes("read_all_orders")).map(({ node }) => node);
  expect(hidden.sort()).toEqual(["order_lines", "orders", "refunds", "transactions"]);
  expect(errors).toHaveLength(5);
  expect(errors.find(({ node }) => node === "inventory_levels").message).toContain("Access denied for inventoryItems");
});
