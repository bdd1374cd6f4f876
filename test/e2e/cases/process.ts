import assert from "node:assert/strict";
import { byCursor, items, manifest, range } from "../../support/documents.ts";

export default {
  async "crash: a killed run is finished by the next"(t) {
    let running;
    const api = await t.api(({ query }) => {
      const page = +(query.cursor ?? 0);
      if (api.requests.length === 6) running.kill();
      return { data: items(page * 100 + 1, page * 100 + 100), next: page < 9 ? page + 1 : null };
    });
    running = t.start(manifest(api, { pagination: byCursor }));
    assert.equal((await running).code, null);
    assert.deepEqual(await t.json("runs", "list", "--status", "Queued"), []);
    const [killed] = await t.json("runs", "list", "--status", "Interrupted");
    assert.match(killed.warnings.join(), /process ended/);
    await t.completes(manifest(api, { pagination: byCursor }));
    await t.hasIds(range(1, 1000));
  },

  async "validate: exit codes, and every error at once"(t) {
    const api = { url: "https://api.example.com" };
    const validate = (content) => t.cli("validate", "-f", t.file("m.json", content));
    assert.equal((await validate(manifest(api))).code, 0);
    assert.equal((await validate('{"version": [')).code, 2);
    assert.equal((await t.cli("validate", "-f", "absent.json")).code, 2);
    const request = { method: "GET", path: "/items", queryParams: {} };
    const typos = await validate(manifest(api, { request, fields: { id: { type: "intger" } } }));
    assert.equal(typos.code, 1);
    assert.match(typos.text, /queryParameters/);
    assert.match(typos.text, /nodes\.items\.fields\.id\.type/);
    const authentication = { type: "bearer", inject: { into: "header", name: "Authorization", format: "Bearer pasted-9915" } };
    const pasted = await validate(manifest(api, {}, { authentication }));
    assert.equal(pasted.code, 1);
    assert.doesNotMatch(pasted.text, /pasted-9915/);
  },
};
