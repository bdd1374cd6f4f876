// One function of the template. Each of its sandboxes is a process that runs the real bundle, and is frozen between invocations.
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { awsEnvironment } from "./loopback.ts";

const PAYLOAD_BYTES = 6 * 2 ** 20;
const SHORT_TIMEOUT_MS = 300;
const INSTALLED = join(import.meta.dirname, "../../../node_modules/@duckdb");

/** The layer's binary is for arm64, so this machine's own stands in for it. Nothing else of the project can be found there. */
function layerIn(folder) {
  const modules = mkdtempSync(join(folder, "layer-"));
  mkdirSync(join(modules, "@duckdb"));
  for (const name of readdirSync(INSTALLED).filter((each) => each.startsWith("node-bindings-"))) {
    symlinkSync(join(INSTALLED, name), join(modules, "@duckdb", name));
  }
  return modules;
}

const failure = (name, message) => ({ error: { name, message } });

export class Lambda {
  /** `{ ms, cpuMs, megabytes, cold, error }`. The times include a cold start. */
  invocations = [];
  busy = new Set();
  #idle = [];
  #cloud;
  #env;

  constructor(cloud, resource, environment) {
    this.#cloud = cloud;
    this.resource = resource;
    this.timeoutMs = resource.Timeout * 1000;
    this.#env = {
      ...resource.Environment?.Variables,
      ...environment,
      ...awsEnvironment(cloud.urls.services, resource.FunctionName),
      ...(resource.Layers && { NODE_PATH: layerIn(cloud.folder) }),
      _HANDLER: resource.Handler,
      LAMBDA_TASK_ROOT: cloud.template.asset(resource.Code.S3Key),
      AWS_LAMBDA_FUNCTION_NAME: resource.FunctionName,
      AWS_LAMBDA_FUNCTION_MEMORY_SIZE: resource.MemorySize,
      TZ: ":UTC",
      PATH: process.env.PATH,
    };
  }

  /** Gives `{ result }`, or `{ error }` when the handler throws, dies or runs out of time. */
  async invoke(event) {
    if (this.#cloud.closed) return failure("Lambda.ServiceException", "The rehearsal is over.");
    const began = performance.now();
    const cold = this.#idle.length === 0;
    const sandbox = this.#idle.pop() ?? this.#start();
    this.busy.add(sandbox);
    const outcome = await Promise.race([this.#call(sandbox, event), sandbox.ended]);
    this.busy.delete(sandbox);
    if (!sandbox.isDead) {
      sandbox.child.kill("SIGSTOP");
      this.#idle.push(sandbox);
    }
    const { result = null, error, cpuMs = 0, megabytes = 0 } = outcome;
    this.invocations.push({ ms: performance.now() - began, cpuMs, megabytes, cold, error });
    if (error) return { error };
    const isTooLarge = Buffer.byteLength(JSON.stringify(result)) > PAYLOAD_BYTES;
    return isTooLarge ? failure("Function.ResponseSizeTooLarge", "The answer is over 6 MB.") : { result };
  }

  /** Stops a sandbox in the middle of its work, for a while. */
  freeze(sandbox, ms) {
    if (!sandbox) return;
    sandbox.isFrozen = sandbox.child.kill("SIGSTOP");
    setTimeout(() => {
      sandbox.isFrozen = false;
      if (this.busy.has(sandbox)) sandbox.child.kill("SIGCONT");
    }, ms).unref();
  }

  /** Ends sandboxes without warning: every one, unless some are given. */
  kill(sandboxes = [...this.busy, ...this.#idle.splice(0)]) {
    for (const sandbox of sandboxes.filter(Boolean)) {
      sandbox.isDead = true;
      sandbox.child.kill("SIGKILL");
    }
  }

  async #call(sandbox, event) {
    const { child } = sandbox;
    const { faults } = this.#cloud;
    const timeoutMs = faults.strikes("shortTimeout") ? faults.random() * SHORT_TIMEOUT_MS : this.timeoutMs;
    await sandbox.ready;
    child.kill("SIGCONT");
    child.send({ event, timeoutMs, aheadMs: this.#cloud.aheadMs }, () => {});
    const timer = setTimeout(() => {
      sandbox.ending = failure("Sandbox.Timedout", `Task timed out after ${timeoutMs / 1000} seconds`);
      this.kill([sandbox]);
    }, timeoutMs).unref();
    const [outcome] = await once(child, "message");
    clearTimeout(timer);
    return outcome;
  }

  #start() {
    const { folder, logs } = this.#cloud;
    // The token tells the rehearsal which sandbox a call comes from.
    const id = randomUUID();
    const env = { ...this.#env, AWS_SESSION_TOKEN: id, TMPDIR: mkdtempSync(join(folder, "tmp-")) };
    const execArgv = ["--no-experimental-require-module", "--no-experimental-detect-module"];
    const child = fork(join(import.meta.dirname, "host.mjs"), { env, execArgv, cwd: env.LAMBDA_TASK_ROOT, silent: true });
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => logs.add(this.resource.FunctionName, line));
    }
    const sandbox = { id, child, ready: once(child, "message"), ending: failure("Runtime.ExitError", "The process ended.") };
    sandbox.ended = once(child, "exit").then(() => {
      sandbox.isDead = true;
      this.#idle = this.#idle.filter((other) => other !== sandbox);
      return sandbox.ending;
    });
    return sandbox;
  }
}
