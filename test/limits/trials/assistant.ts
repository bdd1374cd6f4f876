import { truncateSync } from "node:fs";
import { expect } from "vitest";
import { converse } from "../../../shared/builder/model.ts";
import { policyFrom } from "../../../shared/core/policy.ts";
import { chatWorld, docs } from "../../support/chat.ts";
import { Control, hello, scoped } from "../../support/control.ts";
import { connection } from "../../support/documents.ts";
import { scriptedModel } from "../../support/model.ts";
import { reply } from "../../support/sandbox.ts";
import { hasten, MB, MINUTE, SECOND, times } from "../trial.ts";

const never = () => new Promise(() => {});

export default {
  async "The answer to a probe or a webhook, or a fetched document"(t, megabytes, seconds) {
    const large = await t.api(() => reply(200, Buffer.alloc(megabytes * MB + 1, " ")));
    for (const route of ["POST /builder/probe", "POST /builder/docs"]) {
      await t.rejects(route, { url: large.url }, `over the limit of ${megabytes} MB`);
    }
    const control = new Control();
    const { url } = await control.api(() => undefined);
    hasten(seconds * SECOND);
    await expect(control.admin.call("probe", { url })).rejects.toThrow(`no answer within ${seconds} s`);
  },

  async "An OpenAPI file"(t, megabytes) {
    const path = t.file("openapi.json", "{}");
    truncateSync(path, megabytes * MB + 1);
    await t.refuses(`over the limit of ${megabytes} MB`, "build", "--openapi", path);
  },

  async "An OpenAPI file in YAML"(t, depth, marks) {
    const refuses = (text, words) => t.refuses(words, "build", "--openapi", t.file("openapi.yaml", text));
    for (const levels of [depth + 2, 3 * MB]) await refuses(`openapi: ${"[".repeat(levels)}`, `more than ${depth} levels deep`);
    t.cap({ megabytes: 1024, seconds: 40 });
    await refuses(`openapi: [${",".repeat(marks)}`, `at most ${marks} keys`);
  },

  async "A chat message; a repair's symptom"(t, message, symptom) {
    await t.rejects("POST /connectors/acme/chat", { text: "a".repeat(message + 1) }, `at most ${message} characters`);
    await t.rejects("POST /repair", { table: "a.b", symptom: "a".repeat(symptom + 1) }, `at most ${symptom} characters`);
  },

  async "A turn"(_, calls, minutes) {
    const { api, say } = await chatWorld();
    const last = async (...script) => (await say("Go on.", ...script)).events.at(-1).text;
    expect(await last(...times(calls, () => docs(api)))).toContain(`called ${calls} times, which is the limit`);
    hasten(minutes * MINUTE);
    expect(await last(never)).toContain(`limit of ${minutes} min`);
  },

  async "The model's answer"(t, tokens, minutes) {
    const cut = { choices: [{ finish_reason: "length", message: { role: "assistant", content: "The total is 1" } }] };
    let answer = cut;
    const api = await t.api(() => answer);
    const { model } = policyFrom({
      PENSTOCK_MODEL: "openai:scripted",
      PENSTOCK_MODEL_URL: api.url,
      PENSTOCK_MODEL_KEY: "key-of-the-model",
    });
    const talk = () =>
      converse(model, { system: "Count.", messages: [{ role: "user", content: "Go on." }], tools: {}, maxSteps: 1 });
    await expect(talk()).rejects.toThrow(`cut at the limit of ${tokens} tokens`);
    expect(api.requests[0].json.max_tokens).toBe(tokens);
    answer = undefined;
    hasten(minutes * MINUTE);
    await expect(talk()).rejects.toThrow(`no answer within ${minutes} min`);
  },

  async "A question's steps; each of its queries"(t, steps, rows) {
    const model = await scriptedModel(times(steps, (index) => ["sql", { sql: `from range(${rows + index})` }]));
    Object.assign(t.env, model.env);
    await t.apply(hello("acme"), scoped(connection("shop", { connector: "acme" }), "sales"));
    await t.accepts("run", "shop");
    await t.refuses(`called ${steps} times, which is the limit`, "ask", "How many?");
    expect(model.results.slice(0, 2).map((result) => result.includes(`more than ${rows} rows`))).toEqual([false, true]);
  },
};
