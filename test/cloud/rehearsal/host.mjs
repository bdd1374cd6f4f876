// Stands for Lambda's runtime: loads a bundle's handler, and calls it with each event that the rehearsal sends.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { startClock } from "../../support/clock.cjs";

const [file, name] = process.env._HANDLER.split(".");
const path = `${process.env.LAMBDA_TASK_ROOT}/${file}`;
const handler = existsSync(`${path}.py`) ? callPython : (await import(pathToFileURL(`${path}.mjs`)))[name];
const { AWS_LAMBDA_FUNCTION_NAME: functionName, AWS_LAMBDA_FUNCTION_MEMORY_SIZE: memoryLimitInMB } = process.env;
let clock;
let counted = 0;

/** This machine's Python stands in for the runtime's, with a process for each event. */
async function callPython(event) {
  const script = `import json, sys, ${file}; json.dump(${file}.${name}(json.load(sys.stdin), None), sys.stdout)`;
  const calling = promisify(execFile)("python3", ["-B", "-c", script], { maxBuffer: 2 ** 23 });
  calling.child.stdin.end(JSON.stringify(event));
  return JSON.parse((await calling).stdout);
}

/** On Linux, `maxRSS` starts at the size of the process that started this one. */
function peakKilobytes() {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS;
  return Number(readFileSync("/proc/self/status", "utf8").match(/VmHWM:\s*(\d+)/)[1]);
}

process.on("disconnect", () => process.exit());
process.on("message", async ({ event, timeoutMs, aheadMs }) => {
  if (aheadMs) clock ??= startClock(0, { haste: 1 });
  if (clock) clock.ahead = aheadMs;
  if (event === undefined) return;
  const deadline = performance.now() + timeoutMs;
  const context = {
    functionName,
    memoryLimitInMB,
    awsRequestId: randomUUID(),
    getRemainingTimeInMillis: () => Math.floor(deadline - performance.now()),
  };
  const outcome = await handler(event, context).then(
    (result) => ({ result }),
    (error) => {
      console.error(JSON.stringify({ level: "ERROR", message: "Invoke Error", fault: error.stack }));
      return { error: { name: error.name, message: error.message } };
    },
  );
  const { user, system } = process.cpuUsage();
  process.send({ ...outcome, cpuMs: (user + system - counted) / 1000, megabytes: peakKilobytes() / 1024 });
  counted = user + system;
});
process.send("ready");
