import { expect, test } from "vitest";
import { Control, hello, refusal, scoped, textOf } from "../../support/control.ts";
import { connection, items, manifest, node, withToken } from "../../support/documents.ts";

const denied = async (call) => expect((await refusal(call)).code).toBe("permission_denied");
const spec = { connector: "hello-world" };
const select = (client, name = "shop") => client.call("query", { sql: `select count(*) from ${name}.greetings` });

async function loaded(...scopes) {
  const control = new Control();
  await control.apply(scoped(connection("shop", spec), ...scopes));
  return { control, run: await control.run("shop") };
}

test("a table with no scopes is for admins and technical users", async () => {
  const { control } = await loaded();
  expect((await select(control.as("technical"))).rows).toEqual([[3]]);
  await denied(select(control.as("business", ["finance"])));
});

test("a business user sets up and runs connections, and publishes nothing", async () => {
  const control = new Control();
  const business = control.as("business", ["sales"]);
  await denied(business.call("apply", { text: textOf(hello("mine"), connection("shop", { connector: "mine" })) }));
  expect((await control.admin.call("listConnections", {})).items).toEqual([]);
  await business.call("saveConnection", { connection: "shop", scopes: ["sales"], spec });
  await control.finish(await business.call("startRun", { connection: "shop" }));
  expect((await select(business)).rows).toEqual([[3]]);
});

test("whoever set a connection up and may not read it cannot open it to themselves", async () => {
  const control = new Control();
  const owner = control.as("business", ["sales"]);
  await owner.call("saveConnection", { connection: "shop", spec });
  await control.finish(await owner.call("startRun", { connection: "shop" }));
  await denied(select(owner));
  await denied(owner.call("saveConnection", { connection: "shop", scopes: ["sales"], spec }));
  await denied(
    owner.call("saveConnection", { connection: "shop", spec: { ...spec, webhook: { url: "https://hooks.example.com" } } }),
  );
  await denied(owner.call("deleteConnection", { connection: "shop", dropTables: true }));
  await control.admin.call("saveConnection", { connection: "shop", scopes: ["finance"], spec });
  await denied(owner.call("pauseConnection", { connection: "shop" }));
});

test("a connector's document cannot move the scopes of a connection that its publisher may not read", async () => {
  const control = new Control();
  await control.apply(hello("shop", {}, ["finance"]));
  await control.run("shop");
  const outsider = control.as("technical", ["sales"]);
  const text = textOf(hello("shop", {}, ["sales"]));
  const { warnings } = await outsider.call("apply", { text });
  expect(warnings).toMatchObject([
    { message: expect.stringMatching(/shop was not saved: Only admins and holders of the scope finance/) },
  ]);
  await denied(outsider.call("runDocument", { text }));
  await denied(outsider.call("deleteConnector", { connector: "shop" }));
  await denied(select(outsider));
});

test("kept tables keep their scopes, and their name is taken only by someone who may read them", async () => {
  const { control } = await loaded("finance");
  await control.admin.call("deleteConnection", { connection: "shop" });
  const [insider, outsider] = [control.as("business", ["finance"]), control.as("technical", ["sales"])];
  expect((await insider.call("listTables", {})).items).toMatchObject([{ name: "shop.greetings" }]);
  expect((await outsider.call("listTables", {})).items).toEqual([]);
  expect((await outsider.call("listTables", { after: "shop/" })).items).toEqual([]);
  await denied(select(outsider));
  await denied(outsider.call("saveConnection", { connection: "SHOP", scopes: ["sales"], spec }));
  await denied(outsider.call("runDocument", { text: textOf(hello("shop")) }));
  await insider.call("saveConnection", { connection: "shop", scopes: ["finance"], spec });
  expect((await select(insider)).rows).toEqual([[3]]);
});

test("a name whose tables were dropped is free, and its old runs do not come with it", async () => {
  const { control, run } = await loaded("finance");
  await control.admin.call("deleteConnection", { connection: "shop" });
  await control.admin.call("deleteConnection", { connection: "shop", dropTables: true });
  const outsider = control.as("business", ["sales"]);
  expect(await outsider.call("saveConnection", { connection: "shop", scopes: ["sales"], spec })).toMatchObject({ health: "New" });
  await denied(outsider.call("getRunLog", { id: run.id }));
  expect((await outsider.call("listTables", {})).items).toEqual([]);
});

test("a test of a file borrows nothing from somebody else's connection of its name", async () => {
  const control = new Control();
  const api = await control.api(() => ({ data: items(1, 2) }));
  const acme = manifest(api, {}, withToken);
  await control.apply(acme, scoped(connection("acme", { connector: "Acme", parameters: { Token: "token-8842" } }), "finance"));
  const sample = (client, parameters?) => client.call("testDocument", { text: textOf(acme), parameters });
  for (const parameters of [undefined, { Token: "********" }, { Token: "{{secret:Token}}" }]) {
    await refusal(sample(control.as("technical", ["sales"]), parameters));
  }
  expect(api.requests).toEqual([]);
  expect((await sample(control.as("technical", ["finance"]))).nodes[0].rows).toHaveLength(2);
});

test("a new version cannot write a stored secret into a table", async () => {
  const control = new Control();
  const api = await control.api(() => ({ data: items(1, 2) }));
  await control.apply(
    manifest(api, {}, withToken),
    connection("shop", { connector: "Acme", parameters: { Token: "token-8842" } }),
  );
  const transformations = [{ type: "add", field: "name", value: "{{ parameters.Token }}" }];
  const leaky = manifest(
    api,
    {},
    { parameters: { Token: { requiredType: "string", default: "none" } }, nodes: { items: node({ transformations }) } },
  );
  const calls = [
    () => control.admin.call("testDocument", { text: textOf(leaky), connection: "shop" }),
    () => control.apply(leaky).then(() => control.admin.call("startRun", { connection: "shop" })),
  ];
  for (const call of calls) expect((await refusal(call())).message).toMatch(/parameters.Token: its value is written into tables/);
});
