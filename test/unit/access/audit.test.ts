import { expect, test, vi } from "vitest";
import { Control, refusal } from "../../support/control.ts";

test("a change whose entry could not be written is in the audit log all the same", async () => {
  const { admin, platform } = new Control();
  const { id } = await admin.call("createToken", { role: "business" });
  await refusal(admin.call("revokeToken", { id: "0".repeat(16) }));
  const put = platform.store.put.bind(platform.store);
  vi.spyOn(platform.store, "put").mockImplementation((key, value, options) =>
    value.change?.startsWith("revoked") ? Promise.reject(new Error("The store is gone.")) : put(key, value, options),
  );
  await refusal(admin.call("revokeToken", { id }));
  expect((await admin.call("listTokens", {})).items).toEqual([]);
  expect((await admin.call("listAudit", {})).items).toMatchObject([
    { operation: "revokeToken", change: `began DELETE /v1/tokens/${id}, which was not seen to end and may have taken effect` },
    { operation: "createToken" },
  ]);
});
