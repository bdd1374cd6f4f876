import { readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

/** The rows of docs/limits.md, each with the numbers of its limit and the files that set it. */
export const ROWS = readFileSync(join(ROOT, "docs/limits.md"), "utf8")
  .split(/^## /m)
  .flatMap((section) =>
    section
      .split("\n")
      .filter((line) => line.startsWith("| ") && !line.startsWith("| what |"))
      .map((line) => {
        const cells = line.slice(2, -2).split(" | ");
        return {
          what: cells[0],
          refuses: !section.startsWith("Bounds that refuse nothing"),
          values: (cells[1].match(/\d+(?:,\d{3})*/g) ?? []).map((digits) => Number(digits.replaceAll(",", ""))),
          files: Array.from(cells.at(-1).matchAll(/`(.+?)`/g), ([, file]) => file),
        };
      }),
  );
