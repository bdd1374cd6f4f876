import type { Interface } from "node:readline";

/** A key or a curl command that is pasted comes as many lines at once. */
const PASTE_MS = 100;

/** One line, or all that were pasted; none when the person leaves. It closes the terminal. */
export function linesFrom(terminal: Interface): Promise<string[]> {
  const lines: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  terminal.on("line", (line) => {
    lines.push(line);
    timer = timer?.refresh() ?? setTimeout(() => terminal.close(), PASTE_MS);
  });
  return new Promise((resolve) =>
    terminal.on("close", () => resolve(lines.length > 0 && terminal.line ? [...lines, terminal.line] : lines)),
  );
}
