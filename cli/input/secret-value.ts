import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { UnusableError } from "../failure.ts";
import { readText } from "./files.ts";
import { linesFrom } from "./paste.ts";

async function askUnseen(prompt: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  process.stderr.write(prompt);
  const lines = await linesFrom(terminal);
  process.stderr.write("\n");
  if (lines.length === 0) throw new UnusableError("No value was given, and nothing was stored.");
  return lines.join("\n");
}

/** From stdin, without the line end that `echo` adds. A terminal is asked, and does not show what is typed. */
export async function readSecretValue(name: string): Promise<string> {
  return process.stdin.isTTY ? askUnseen(`Value of ${name} (not shown): `) : (await readText("-")).replace(/\r?\n$/, "");
}
