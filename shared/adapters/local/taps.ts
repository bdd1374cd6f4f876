import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { TapEnd, TapJob, TapOutput } from "../../ports/taps.ts";
import { confinementOf } from "./tap-confinement.ts";
import { inFolder, install, type Restraints, runTap } from "./tap-runner.ts";
import { RUNTIMES } from "./tap-runtimes.ts";

const UNUSED_MS = 45 * 24 * 3_600_000;

async function dropUnused(folder: string): Promise<void> {
  for (const path of (await readdir(folder)).map((name) => join(folder, name))) {
    const usedAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - usedAt > UNUSED_MS) await rm(path, { recursive: true, force: true });
  }
}

/** The folder appears whole or not at all. Of two processes that install at once, the first to finish wins. */
function installAt(installed: string, job: TapJob, scratch: string, bounds: Restraints): Promise<TapEnd | undefined> {
  return inFolder(scratch, async (staging) => {
    const folder = join(staging, "packages");
    const failure = await install(job, folder, scratch, bounds);
    if (failure) return failure;
    await mkdir(dirname(installed), { recursive: true });
    await rename(folder, installed).catch((error: unknown) => {
      if (!existsSync(installed)) throw error;
    });
    await dropUnused(dirname(installed));
    return undefined;
  });
}

/** Runs a tap as a child process. Its requirements are kept in the home, on the same disk as `scratch`. */
export async function runLocalTap(
  home: string,
  scratch: string,
  job: TapJob,
  output: TapOutput,
  signal: AbortSignal,
): Promise<TapEnd> {
  const bounds = { deadline: Date.now() + job.limitMs, signal, confine: await confinementOf(home) };
  const { version } = await RUNTIMES[job.runtime].interpreter();
  const installed = join(home, "taps", job.project, `${job.version}-${version}`);
  if (job.requirements.length > 0) {
    const failure = existsSync(installed) ? undefined : await installAt(installed, job, scratch, bounds);
    if (failure) return failure;
    await utimes(installed, new Date(), new Date());
  }
  return runTap(job, installed, scratch, output, bounds);
}
