import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { testFolder } from "../platform.ts";
import { program } from "../programs.ts";
import { freePort } from "./process.ts";

const keygenBeside = (sshd) => [join(dirname(sshd), "ssh-keygen")].find(existsSync) ?? "ssh-keygen";

/** OpenSSH on loopback, which lets its own user in by one key, to SFTP only. It has an Ed25519 and an RSA host key. */
export async function startSshd(passphrase = "") {
  const home = testFolder();
  const sshd = program("sshd");
  const keygen = (...args) => execFileSync(keygenBeside(sshd), args, { encoding: "utf8" });
  const key = (name, type, phrase = "") => {
    keygen("-q", "-t", type, "-N", phrase, "-f", join(home, name));
    return { text: readFileSync(join(home, name), "utf8"), fingerprint: keygen("-lf", join(home, `${name}.pub`)).split(" ")[1] };
  };
  const keys = { ed25519: key("ed25519", "ed25519"), rsa: key("rsa", "rsa"), user: key("user", "ed25519", passphrase) };
  const [port, path] = [await freePort(), join(home, "files")];
  mkdirSync(path);
  const settings = [
    ...[
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${home}/ed25519`,
      `HostKey ${home}/rsa`,
      `AuthorizedKeysFile ${home}/user.pub`,
    ],
    ...[
      "PidFile none",
      "StrictModes no",
      "PasswordAuthentication no",
      "KbdInteractiveAuthentication no",
      "DisableForwarding yes",
    ],
    ...["Subsystem sftp internal-sftp", "ForceCommand internal-sftp -R", "LogLevel VERBOSE"],
  ];
  writeFileSync(join(home, "config"), settings.join("\n"));
  // As root it needs an empty folder: the first in conda-forge's build, the second in Debian's.
  if (userInfo().uid === 0) for (const folder of ["/var/empty", "/run/sshd"]) mkdirSync(folder, { recursive: true });
  const child = spawn(sshd, ["-D", "-e", "-f", join(home, "config")], { stdio: ["ignore", "ignore", "pipe"] });
  onTestFinished(() => void child.kill());
  const server = { port, path, keys, username: userInfo().username, stranger: key("stranger", "ed25519"), log: "" };
  child.stderr.on("data", (text) => (server.log += text));
  const ended = once(child, "close").then(() => server.log);
  while (!server.log.includes("listening")) {
    if (typeof (await Promise.race([once(child.stderr, "data"), ended])) === "string")
      throw new Error(`sshd ended:\n${server.log}`);
  }
  return server;
}
