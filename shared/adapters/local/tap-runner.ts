import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { PenstockError } from "../../core/errors.ts";
import type { TapEnd, TapJob, TapOutput } from "../../ports/taps.ts";
import type { Confine } from "./tap-confinement.ts";
import { type Bounds, runProcess } from "./tap-process.ts";
import { installerEnvironment, RUNTIMES } from "./tap-runtimes.ts";

/** A function on AWS has nothing of Penstock's within reach, and so needs no `confine`. */
export type Restraints = Bounds & { readonly confine?: Confine };

/** Gives `work` a folder that only this user can read, and removes it afterwards. */
export async function inFolder<T>(parent: string, work: (folder: string) => Promise<T>): Promise<T> {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, "tap-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function writeFiles({ files }: TapJob, folder: string): Promise<void> {
  for (const [path, base64] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), base64, "base64");
  }
}

/** Fills a new folder with the job's requirements. Gives how the installer ended, if it failed. */
export async function install(job: TapJob, folder: string, scratch: string, bounds: Restraints): Promise<TapEnd | undefined> {
  await writeFiles(job, folder);
  const end = await inFolder(scratch, async (home) => {
    const start = await RUNTIMES[job.runtime].installer(job.requirements, home);
    const discard: TapOutput = (chunks) => finished(Readable.from(chunks).resume());
    const command = { ...start, cwd: folder, env: installerEnvironment(home) };
    const confined = bounds.confine?.(command, { writable: [folder, home], readable: [] }) ?? command;
    return runProcess(confined, discard, bounds).catch((cause) => {
      if (cause.code !== "ENOENT") throw cause;
      throw new PenstockError(
        "failed_precondition",
        `The tap has requirements, and ${start.program} is not on PATH. Install it.`,
      );
    });
  });
  return end.outcome === "done" ? undefined : { ...end, outcome: end.outcome === "failed" ? "notInstalled" : end.outcome };
}

function isRecordOf(stream: string, line: string): boolean {
  try {
    const message = JSON.parse(line);
    return message.type === "RECORD" && message.stream === stream;
  } catch {
    return false;
  }
}

class Enough extends Error {}

/** Ends the output, and so the tap, at the last record that is wanted. */
function untilEnough({ stream, records }: NonNullable<TapJob["enough"]>, output: TapOutput): TapOutput {
  let count = 0;
  async function* wanted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const line of createInterface({ input: Readable.from(chunks), crlfDelay: Number.POSITIVE_INFINITY })) {
      yield Buffer.from(`${line}\n`);
      if (isRecordOf(stream, line) && ++count >= records) return;
    }
  }
  return async (chunks) => {
    await output(wanted(chunks));
    if (count >= records) throw new Enough();
  };
}

/** Runs a tap in a scratch folder, with an empty environment. `installed` is a folder that `install` has filled. */
export function runTap(job: TapJob, installed: string, scratch: string, output: TapOutput, bounds: Restraints): Promise<TapEnd> {
  const { packages, flags, interpreter } = RUNTIMES[job.runtime];
  return inFolder(scratch, async (root) => {
    const cwd = join(root, "tap");
    await writeFiles(job, cwd);
    // Or Node would take the module type of a project that the home folder happens to be in.
    await writeFile(join(root, "package.json"), "{}");
    if (job.requirements.length > 0) await symlink(join(installed, packages), join(root, packages), "junction");
    const args = [...flags, job.entry];
    for (const [name, text] of Object.entries(job.inputs)) {
      if (text === undefined) continue;
      await writeFile(join(root, `${name}.json`), text);
      args.push(`--${name}`, join(root, `${name}.json`));
    }
    if (job.discover) args.push("--discover");
    const command = { program: (await interpreter()).program, args, cwd, env: {} };
    const confined = bounds.confine?.(command, { writable: [root], readable: [installed] }) ?? command;
    return runProcess(confined, job.enough ? untilEnough(job.enough, output) : output, bounds).catch((error): TapEnd => {
      if (error instanceof Enough) return { outcome: "done", status: "stopped", log: "" };
      throw error;
    });
  });
}
