import { plain } from "./text.ts";

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;
export type Colour = keyof typeof COLOURS;

export function paint(colour: Colour, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  return stream.isTTY && stream.hasColors() ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text;
}

/** Writes a line of data. */
export function out(text: string, onWritten?: (error?: Error | null) => void): void {
  process.stdout.write(`${text}\n`, onWritten);
}

/** Writes a line for the person at the terminal. */
export function say(text: string, colour?: Colour): void {
  process.stderr.write(`${colour ? paint(colour, plain(text)) : plain(text)}\n`);
}

/** A reader that has gone (`penstock … | head`) is no error, and must not stop a run. Any other failure to write data is. */
export function watchStreams(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE" || error.code === "ECONNRESET") return;
    say(`✗ The output could not be written: ${error.message}`, "red");
    process.exit(1);
  });
}

/** Ends the process as soon as all that was written has left it, whatever sockets and timers remain. */
export async function exitWhenFlushed(code: number): Promise<never> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  await new Promise(setImmediate); // A failed write is reported a tick after its callback.
  process.exit(code);
}
