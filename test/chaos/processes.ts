// Runs of the built command line, in processes that are killed or that run out of disk.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually, type Sandbox } from "../support/sandbox.ts";
import type { RoughSource } from "./source.ts";

export type Trouble = "kill" | "full disk";

const PRIVATELY = ["unshare", "--map-root-user", "--mount"];

/** Where a process may mount a small disk that only it sees, writes meet a real ENOSPC. Elsewhere they meet a limit on file size. */
export const CAN_MOUNT = spawnSync(PRIVATELY[0], [...PRIVATELY.slice(1), "mount", "-t", "tmpfs", "tmpfs", tmpdir()]).status === 0;

/** Copies the home to a disk with `$ROOM` KB to spare, runs the command there, and copies back what it left. */
const ON_A_SMALL_DISK = `
  home=$PENSTOCK_HOME kept=$PENSTOCK_HOME.kept
  mount --bind "$home" "$kept" && mount -t tmpfs -o size=$(($(du -sk "$kept" | cut -f1) + ROOM))k tmpfs "$home" || exit 99
  cp -a "$kept/." "$home" || exit 99
  "$@"
  code=$?
  find "$kept" -mindepth 1 -delete && cp -a "$home/." "$kept" && exit $code || exit 99`;

function fullDisk({ home }: Sandbox, random: () => number): string[] {
  const room = Math.ceil(random() * 1500);
  if (!CAN_MOUNT) return ["sh", "-c", `ulimit -f ${2 * room} && exec "$@"`, "sh"];
  for (const folder of [home, `${home}.kept`]) mkdirSync(folder, { recursive: true });
  return [...PRIVATELY, "sh", "-c", `ROOM=${room}${ON_A_SMALL_DISK}`, "sh"];
}

/** Anywhere in a run, or soon after it has begun to renew a token, to commit, or to swap a table. */
function moment({ world }: RoughSource, random: () => number) {
  const [from, span] = world.pick([
    ["", 60],
    ['"lease"', 2],
    ['"committing"', 8],
    ["#catalog#", 4],
  ] as const);
  return { from, writes: 1 + Math.floor(random() * span), delayMs: world.pick([0, 0, Math.floor(random() * 40)]) };
}

function doomed(doom: object) {
  return { CHAOS_DOOM: JSON.stringify(doom), NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "doom.cjs"))}` };
}

interface Conditions {
  trouble?: Trouble;
  random: () => number;
  /** How far the clock is ahead. */
  ahead: number;
}

/** Gives the run that was printed, if one was, and all output. */
export async function runProcess(sandbox: Sandbox, api, source: RoughSource, { trouble, random, ahead }: Conditions) {
  const files = [
    "-f",
    sandbox.file("acme.json", source.manifest(api)),
    "--params",
    sandbox.file("params.json", source.parameters),
  ];
  const kill = trouble === "kill" ? moment(source, random) : undefined;
  const through = trouble === "full disk" ? fullDisk(sandbox, random) : [];
  const running = sandbox.spawn(["run", ...files, "--verbose", "-o", "json"], { env: doomed({ ahead, kill }), through });
  const { code, stdout, text } = await running;
  assert.ok(!running.child.killed, `the run hangs:\n${text}`);
  assert.ok(code === 0 || code === 1 || (kill && running.child.signalCode === "SIGKILL"), `it ended with ${code}:\n${text}`);
  const run = stdout.trimEnd().endsWith("}") ? JSON.parse(stdout) : undefined;
  if (code !== null) assert.equal(code === 0, run?.status === "Completed", `exit code ${code}:\n${text}`);
  return { run: run?.id ? run : undefined, said: text, wasKilled: code === null };
}

/** Has `penstock serve` take over what was killed, until `isDone`. Gives its output. */
export async function serveUntil(sandbox: Sandbox, ahead: number, isDone: () => Promise<boolean>): Promise<string> {
  const server = sandbox.spawn(["serve", "--port", "0"], { env: doomed({ ahead }) });
  await eventually(isDone).finally(() => server.kill());
  return (await server).text;
}
