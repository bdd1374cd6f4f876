// The outside programs that test/real and test/cloud use, and where to find them.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

/**
 * `conda` or `debian` names the packages. `bin` is the executable, when it is not the row's own name. `check` holds arguments
 * with which a copy on PATH must succeed. `npm` is a folder with a package.json and its lockfile; what is found is their node_modules.
 */
export const PROGRAMS = {
  "cfn-lint": { conda: ["cfn-lint"], bin: "python", check: ["-c", "import cfnlint"] },
  chromium: { debian: ["chromium"] },
  datasette: { conda: ["datasette"] },
  gitea: { conda: ["gitea"] },
  "kafka-mock": { conda: ["python-confluent-kafka>=2.13"], bin: "python", check: ["-c", "import confluent_kafka"] },
  kcat: { debian: ["kcat"] },
  moto: { conda: ["moto", "flask", "flask-cors"], bin: "python", check: ["-c", "import moto.server"] },
  node24: { conda: ["nodejs=24"], bin: "node", check: ["-e", "process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)"] },
  openapi: { npm: "test/real/openapi" },
  openssl: { conda: ["openssl"], check: ["version"] },
  postgres: { conda: ["postgresql"], bin: "initdb", check: ["--version"] },
  pyiceberg: { conda: ["pyiceberg", "pyarrow"], bin: "python", check: ["-c", "import pyiceberg, pyarrow"] },
  time: { debian: ["time"], check: ["--version"] },
  sshd: { conda: ["openssh"] },
  tmux: { debian: ["tmux"] },
  trino: { conda: ["trino-server"], bin: "trino-server" },
};

/** Each program from conda-forge has an environment of its own under this folder. */
export const TOOLS = resolve(process.env.PENSTOCK_TOOLS ?? join(import.meta.dirname, "../.tools"));

export function findOnPath(bin) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, bin))
    .filter((path) => existsSync(path));
}

export function findProgram(name) {
  const { bin = name, check, npm } = PROGRAMS[name];
  if (npm) return [join(TOOLS, name, "node_modules")].find((path) => existsSync(join(path, ".package-lock.json")));
  const installed = join(TOOLS, name, "bin", bin);
  if (existsSync(installed)) return installed;
  return findOnPath(bin).find((path) => !check || spawnSync(path, check).status === 0);
}
