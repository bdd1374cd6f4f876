// Keeps a tap out of the home folder, which holds every project's secrets, their key and the tables.
import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { promisify } from "node:util";
import type { Command } from "./tap-process.ts";
import { RUNTIMES } from "./tap-runtimes.ts";

/** The folders that are a command's own, even if they are in the home. */
export interface Own {
  readonly writable: readonly string[];
  readonly readable: readonly string[];
}

export type Confine = (command: Command, own: Own) => Command;

/** Before its second version, Landlock lets no file move between folders, which installers do. */
const PROBE = "import ctypes, sys; sys.exit(ctypes.CDLL(None).syscall(444, None, 0, 1) < 2)";

/**
 * Node cannot make the three system calls of Landlock, so Python makes them and then becomes the command. A rule can only allow,
 * so each neighbour of the folders that lead to the home gets one.
 */
const LANDLOCK = `
import ctypes, json, os, signal, stat, struct, sys
home, own, env = json.loads(sys.argv[1])
libc = ctypes.CDLL(None, use_errno=True)
def call(result):
    if result < 0: sys.exit("The tap could not be confined: " + os.strerror(ctypes.get_errno()))
    return result
CREATE, ADD_RULE, RESTRICT, NO_NEW_PRIVS = 444, 445, 446, 38
WRITE, READ, REMOVE_MAKE_AND_MOVE = 2, 4, 0x3FF0
TRUNCATE = 0x4000 if libc.syscall(CREATE, None, 0, 1) >= 3 else 0
ALL = WRITE | READ | REMOVE_MAKE_AND_MOVE | TRUNCATE
rules = call(libc.syscall(CREATE, struct.pack("=Q", ALL), 8, 0))
def allow(path, access):
    try: handle = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError: return
    if not stat.S_ISDIR(os.fstat(handle).st_mode): access &= ~REMOVE_MAKE_AND_MOVE
    libc.syscall(ADD_RULE, rules, 1, struct.pack("=Qi", access, handle), 0)
    os.close(handle)
def allow_but_home(path, access):
    if not (home + "/").startswith(path.rstrip("/") + "/"): return allow(path, access)
    for name in os.listdir(path) if path != home and os.access(path, os.R_OK) else []:
        allow_but_home(os.path.join(path, name), access)
allow_but_home("/", READ)
for path in ["/dev", "/tmp", "/var/tmp", os.path.expanduser("~/.cache")]: allow_but_home(os.path.realpath(path), ALL)
for path in own["readable"]: allow(path, READ)
for path in own["writable"]: allow(path, ALL)
call(libc.prctl(NO_NEW_PRIVS, 1, 0, 0, 0))
call(libc.syscall(RESTRICT, rules, 0))
for ignored in [signal.SIGPIPE, signal.SIGXFSZ]: signal.signal(ignored, signal.SIG_DFL)
try: os.execvpe(sys.argv[2], sys.argv[2:], env)
except FileNotFoundError: sys.exit(sys.argv[2] + " is not on PATH. Install it.")
`;

let landlock: Promise<string | undefined> | undefined;

/** The Python through which Landlock can be used here, if there is one. */
export function findLandlock(): Promise<string | undefined> {
  const find = async (): Promise<string> => {
    const { program } = await RUNTIMES.python.interpreter();
    await promisify(execFile)(program, ["-I", "-S", "-c", PROBE]);
    return program;
  };
  landlock ??= process.platform === "linux" ? find().catch(() => undefined) : Promise.resolve(undefined);
  return landlock;
}

/** Node's own permissions: no other file, and no child process, worker or addon, any of which could reach one. */
export const withNodePermissions: Confine = (command, { writable, readable }) => {
  if (command.program !== process.execPath) return command;
  const spellings = (paths: readonly string[]): string[] => [
    ...new Set(paths.filter(existsSync).flatMap((path) => [path, realpathSync(path)])),
  ];
  const flags = [
    process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission",
    ...(process.allowedNodeEnvironmentFlags.has("--allow-net") ? ["--allow-net"] : []),
    "--disable-warning=ExperimentalWarning",
    ...spellings([...writable, ...readable]).map((path) => `--allow-fs-read=${path}`),
    ...spellings(writable).map((path) => `--allow-fs-write=${path}`),
  ];
  return { ...command, args: [...flags, ...command.args] };
};

/** The strongest that this machine has. */
export async function confinementOf(home: string): Promise<Confine> {
  const python = await findLandlock();
  if (python === undefined) return withNodePermissions;
  return ({ program, args, cwd, env }, own) => ({
    program: python,
    args: ["-I", "-S", "-X", "utf8", "-c", LANDLOCK, JSON.stringify([realpathSync(home), own, env]), program, ...args],
    cwd,
    env: {},
  });
}
