// What a case is set up in: a folder, a home, sources on loopback, and the command line for whatever is not measured.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serve } from "../../cloud/rehearsal/loopback.ts";
import { CLI } from "../../support/sandbox.ts";
import { measure } from "../measure.mjs";

/** The connection of every case. */
export const NAME = "jobs";
/** This script runs on Node 24 for the rehearsal's sake. The product runs on the Node that a user's shell finds. */
export const PENSTOCK = ["node", CLI];

export class World {
  #ends = [];

  constructor(folder) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(PENSTOCK|AWS)_/.test(name));
    this.folder = folder;
    this.env = {
      ...Object.fromEntries(inherited),
      PENSTOCK_HOME: join(folder, "home"),
      PENSTOCK_ALLOW_HOSTS: "127.0.0.1",
      PENSTOCK_ALLOW_PATHS: folder,
      PENSTOCK_ALLOW_TAPS: "true",
      AWS_EC2_METADATA_DISABLED: "true",
    };
  }

  onEnd = (end) => this.#ends.unshift(end);

  async close() {
    for (const end of this.#ends) await end();
  }

  /** Serves `bodyOf(url)` as JSON, and gives the base URL. */
  async api(bodyOf) {
    const headers = { "content-type": "application/json" };
    const { url, close } = await serve((request) => ({ status: 200, headers, body: bodyOf(new URL(request.url, url)) }));
    this.onEnd(close);
    return url;
  }

  /** Keeps files, given as `[name, body]`, where the interface can read them, and gives that location. */
  async files(entries) {
    const path = join(this.folder, "files");
    mkdirSync(path);
    for (const [name, body] of entries) writeFileSync(join(path, name), body);
    return { type: "local", path };
  }

  /** Measures a command, and gives what it printed as `answer`. */
  async cli(...args) {
    const result = await measure([...PENSTOCK, ...args, "-o", "json"], { cwd: this.folder, env: this.env });
    assert.ok(result.stdout, result.stderr);
    return { ...result, answer: JSON.parse(result.stdout) };
  }

  /** Publishes a connector, and saves its connection. */
  async apply(connector, { scopes, parameters } = {}) {
    const metadata = { name: NAME, scopes };
    const spec = { connector: connector.name ?? connector.metadata.name, parameters };
    const documents = [connector, { apiVersion: "penstock/v1", kind: "Connection", metadata, spec }];
    writeFileSync(join(this.folder, "documents.yaml"), documents.map((document) => JSON.stringify(document)).join("\n---\n"));
    await this.cli("apply", "-f", "documents.yaml");
  }
}
