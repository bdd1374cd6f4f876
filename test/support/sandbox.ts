// One test's world: an empty PENSTOCK_HOME, loopback APIs, and the built command line.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const CLI = resolve(process.env.PENSTOCK_BIN ?? join(import.meta.dirname, "../../dist/penstock.cjs"));

/** A handler's answer when it is more than a 200 with a JSON body. */
class Reply {
  constructor(status, body, headers) {
    Object.assign(this, { status, body, headers });
  }
}
export const reply = (status, body = "", headers = {}) => new Reply(status, body, headers);

async function readRequest(incoming) {
  const { method, headers, url: raw } = incoming;
  const url = new URL(raw, "http://api");
  const text = await readText(incoming);
  const json = text && headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined;
  return {
    method,
    headers,
    text,
    json,
    raw,
    query: Object.fromEntries(url.searchParams),
    path: url.pathname,
    at: performance.now(),
  };
}

async function listenAnywhere(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export class Sandbox {
  dir = mkdtempSync(join(tmpdir(), "penstock-case-"));
  home = join(this.dir, "home");
  /** Entries of PENSTOCK_ALLOW_HOSTS. */
  allowed = [];
  #servers = [];
  #children = [];

  /** `env` holds more variables for every command. `listen(server, allowed)` starts an API's server, and gives its port. */
  constructor({ timeout = 50_000, env = {}, listen = listenAnywhere } = {}) {
    Object.assign(this, { timeout, env, listen });
  }

  /** `handler(request, response)` returns a JSON value, a `reply`, or nothing if it wrote the response itself. */
  async api(handler, { allowed = true } = {}) {
    const requests = [];
    const server = createServer(async (incoming, response) => {
      try {
        const request = await readRequest(incoming);
        requests.push(request);
        const answer = await handler(request, response);
        if (answer === undefined) return;
        const { status, body, headers } = answer instanceof Reply ? answer : reply(200, answer);
        response.writeHead(status, { "content-type": "application/json", ...headers });
        response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
      } catch (error) {
        response.writeHead(400).end(`the test's API could not read this request: ${error.message}`);
      }
    });
    const port = await this.listen(server, allowed);
    this.#servers.push(server);
    if (allowed) this.allow(`127.0.0.1:${port}`);
    const api = { url: `http://127.0.0.1:${port}`, port, requests, connections: 0 };
    server.on("connection", () => api.connections++);
    return api;
  }

  allow(host) {
    this.allowed.push(host);
  }

  file(name, content) {
    const path = join(this.dir, name);
    writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2));
    return path;
  }

  environment() {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(PENSTOCK|AWS)_/.test(name));
    return {
      ...Object.fromEntries(inherited),
      PENSTOCK_HOME: this.home,
      PENSTOCK_ALLOW_HOSTS: this.allowed.join(","),
      AWS_EC2_METADATA_DISABLED: "true",
      NO_COLOR: "1",
      TZ: "Pacific/Auckland",
      ...this.env,
    };
  }

  /** Resolves to `{ code, stdout, stderr, text }`. The promise has the `child`, and `kill(signal = "SIGKILL")`. `through` is a command that starts it. */
  spawn(args, { input = "", env = {}, through = [] } = {}) {
    const [program, ...rest] = [...through, process.execPath, CLI, ...args];
    const child = spawn(program, rest, {
      cwd: this.dir,
      env: { ...this.environment(), ...env },
      timeout: this.timeout,
      killSignal: "SIGKILL",
    });
    child.stdin.on("error", () => {}).end(input);
    this.#children.push(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const result = once(child, "close").then(([code]) => ({ code, ...output, text: output.stdout + output.stderr }));
    return Object.assign(result, { child, output, kill: (signal = "SIGKILL") => child.kill(signal) });
  }

  /** Every helper below goes through this, so a subclass can send commands elsewhere. */
  command(args, input = "") {
    return this.spawn(args, { input });
  }

  cli = (...args) => this.command(args);
  setSecret = (connection, name, value) => this.command(["secret", "set", name, "--connection", connection], value);

  /** Starts `penstock serve` on a free port, and gives its `url`, an admin's `token` and its `process`. */
  async serve(...args) {
    const created = await this.spawn(["token", "create", "--role", "admin", "-o", "json"]);
    assert.equal(created.code, 0, created.text);
    const server = this.spawn(["serve", "--port", "0", ...args]);
    const ended = server.then(({ text }) => assert.fail(`serve ended:\n${text}`));
    const [line] = await Promise.race([once(server.child.stdout, "data"), ended]);
    return { url: line.match(/http:\S+/)[0], token: JSON.parse(created.stdout).token, process: server };
  }

  async apply(...documents) {
    for (const document of documents) {
      const { code, text } = await this.cli("apply", "-f", this.file("apply.json", document));
      assert.equal(code, 0, `apply:\n${text}`);
    }
  }

  start(document, params = {}, ...args) {
    const files = ["-f", this.file("acme.json", document), "--params", this.file("params.json", params)];
    return this.cli("run", ...files, "-o", "json", ...args);
  }

  /** Runs, expects this status, checks that the ledger balances, and returns the run with its output as `text`. */
  async ends(status, ...args) {
    const { code, stdout, text } = await this.start(...args);
    assert.ok(stdout.trim().startsWith("{"), `no run was printed (exit ${code}):\n${text}`);
    const run = JSON.parse(stdout);
    assert.equal(run.status, status, `expected ${status}:\n${text}`);
    assert.equal(code, status === "Completed" ? 0 : 1, `exit code ${code} for ${status}`);
    assert.equal(run.skipped, run.filtered + run.duplicates + run.deadLetters, `skipped does not add up:\n${stdout}`);
    assert.equal(run.in, run.out + run.skipped, `in is not out + skipped:\n${stdout}`);
    if (status !== "Completed") assert.ok(run.errors[0]?.message, `no error message:\n${stdout}`);
    return { ...run, text };
  }
  completes = (...args) => this.ends("Completed", ...args);
  fails = (...args) => this.ends("Failed", ...args);

  async json(...args) {
    const { code, stdout, text } = await this.cli(...args, "-o", "json");
    assert.equal(code, 0, `${args.join(" ")}:\n${text}`);
    return JSON.parse(stdout);
  }

  /** Compares a table, as text and in the order of the expressions given, with `expected`. */
  async hasRows(expressions, expected, table = "acme.items") {
    const columns = expressions.map((expression, i) => `cast(${expression} as varchar) as c${i}`);
    const rows = await this.json("query", `select ${columns} from ${table} order by ${expressions}`);
    const actual = rows.map((row) => expressions.map((_, i) => row[`c${i}`]));
    const asText = (row) => row.map((value) => (value === null ? null : String(value)));
    assert.deepEqual(actual, expected.map(asText));
  }

  hasIds(ids, table) {
    const rows = ids.map((id) => [id]);
    return this.hasRows(["id"], rows, table);
  }

  /** Files under PENSTOCK_HOME that hold this text in the clear. */
  filesHolding(text) {
    return readdirSync(this.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => readFileSync(path).includes(text));
  }

  close() {
    for (const child of this.#children) child.kill("SIGKILL");
    for (const server of this.#servers) server.close().closeAllConnections();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Sends every command through `--endpoint` to a `penstock serve`, which starts with the first: make the APIs before that. */
export class ServedSandbox extends Sandbox {
  #server;

  async command(args, input = "") {
    this.#server ??= this.serve();
    const { url, token } = await this.#server;
    const env = { PENSTOCK_TOKEN: token, PENSTOCK_HOME: join(this.dir, "unused") };
    return this.spawn([...args, "--endpoint", url], { input, env });
  }
}

/** A test's body, given a sandbox that is closed after it. It keeps clear of midnight UTC, when "today" changes. */
export const sandboxed =
  (body, open = () => new Sandbox()) =>
  async () => {
    const untilMidnight = 864e5 - (Date.now() % 864e5);
    if (untilMidnight < 30_000) await sleep(untilMidnight + 100);
    const sandbox = await open();
    try {
      await body(sandbox);
    } finally {
      await sandbox.close();
    }
  };

/** Asks again and again, until the answer is truthy, and gives that. */
export async function eventually(ask, patienceMs = 40_000) {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`It never came true: ${ask}`);
}
