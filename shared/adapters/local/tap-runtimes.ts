import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { PenstockError } from "../../core/errors.ts";
import { PYTHON_FLAGS } from "../../core/python-flags.ts";
import type { TapRuntime } from "../../ports/taps.ts";
import type { Command } from "./tap-process.ts";

type Start = Pick<Command, "program" | "args">;

interface Interpreter {
  readonly program: string;
  /** Packages that one version built may not load in another. */
  readonly version: string;
}

interface Runtime {
  /** The folder that the installer fills. The tap finds a link to it beside its own folder. */
  readonly packages: string;
  interpreter(): Promise<Interpreter>;
  /** What goes between the interpreter and the entry. */
  readonly flags: readonly string[];
  installer(requirements: readonly string[], home: string): Promise<Start>;
}

/** Node queues what a pipe does not take at once, without bound, and `process.exit(0)` would drop it. */
const NODE_PRELOAD = "data:text/javascript,for (const out of [process.stdout, process.stderr]) out._handle.setBlocking(true)";

let python: Promise<Interpreter> | undefined;

/** What is on PATH may be a version manager's shim, which needs the environment that the tap does not get. */
async function findPython(): Promise<Interpreter> {
  const script = "import sys; print(sys.executable); print(sys.implementation.cache_tag)";
  try {
    const { stdout } = await promisify(execFile)("python3", ["-I", "-c", script]);
    const [program = "", version = ""] = stdout.split(/\r?\n/);
    return { program, version };
  } catch (cause) {
    python = undefined;
    throw new PenstockError("failed_precondition", "The tap is in Python, and no python3 runs from PATH. Install it.", { cause });
  }
}

export const RUNTIMES: Readonly<Record<TapRuntime, Runtime>> = {
  python: {
    packages: "site-packages",
    interpreter: () => (python ??= findPython()),
    flags: PYTHON_FLAGS,
    async installer(requirements, home) {
      const list = join(home, "requirements.txt");
      await writeFile(list, requirements.join("\n"));
      const quietly = ["--no-input", "--disable-pip-version-check"];
      const args = ["-I", "-m", "pip", "install", ...quietly, "--target", this.packages, "-r", list];
      return { program: (await this.interpreter()).program, args };
    },
  },
  node: {
    packages: "node_modules",
    interpreter: async () => ({ program: process.execPath, version: `node-${process.versions.modules}` }),
    flags: ["--import", NODE_PRELOAD, "--"],
    async installer(requirements) {
      const quietly = ["--no-audit", "--no-fund", "--no-update-notifier"];
      return {
        program: "npm",
        args: ["install", ...quietly, "--prefix", ".", "--no-save", "--install-links", "--", ...requirements],
      };
    },
  },
};

/** They name the certificate authorities that this machine trusts, and hold no secret. */
const TRUST = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "PIP_CERT"];

/** Packages run code as they are built, so an installer gets only what it needs to find its tools and to trust its registry. */
export function installerEnvironment(home: string): Record<string, string> {
  const trust = Object.fromEntries(TRUST.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
  return { ...trust, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter), HOME: home, TMPDIR: home };
}
