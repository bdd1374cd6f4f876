// The ways in which a file can hold the records. Each is written as one body, and `save` makes the file of that.
import { writeFileSync } from "node:fs";
import { workbookOf } from "../../support/archives.mjs";
import * as bodies from "./bodies.mjs";
import { valueAt } from "./values.mjs";

const DAY_MS = 86_400_000;
const EXCEL_EPOCH = Date.UTC(1899, 11, 30);
const DATE = /^(\d{4})-(\d\d)-(\d\d)(?:T(.{8}).*)?$/;

export const csv = { ...bodies.whole(bodies.csv), file: "orders.csv" };

function inGerman(value) {
  if (typeof value === "number") return String(value).replace(".", ",");
  return String(value).replace(DATE, "$3.$2.$1 $4").trimEnd();
}

/** Semicolons, decimal commas and the day first, none of which the node states. */
export const european = { ...bodies.whole(bodies.csvOf(inGerman, ";")), file: "orders.csv" };

export const parquet = {
  ...csv,
  file: "orders.parquet",
  async save(path, bytes) {
    writeFileSync(`${path}.csv`, bytes);
    const duck = await (await import("@duckdb/node-api")).DuckDBInstance.create();
    await (await duck.connect()).run(`COPY (FROM read_csv('${path}.csv')) TO '${path}'`);
    duck.closeSync();
  },
};

/** As Excel writes it, with shared texts and with dates as numbers. */
function sheetOf(lines) {
  const shared = new Map();
  function cellOf(value, reference) {
    if (typeof value !== "string") return `<c r="${reference}"${typeof value === "boolean" ? ' t="b"' : ""}><v>${+value}</v></c>`;
    if (DATE.test(value))
      return `<c r="${reference}" s="${value.length > 10 ? 2 : 1}"><v>${(Date.parse(value) - EXCEL_EPOCH) / DAY_MS}</v></c>`;
    if (!shared.has(value)) shared.set(value, shared.size);
    return `<c r="${reference}" t="s"><v>${shared.get(value)}</v></c>`;
  }
  const rows = lines.map((line, at) => {
    const cells = JSON.parse(line).map((value, column) =>
      value === null ? "" : cellOf(value, `${String.fromCharCode(65 + column)}${at + 1}`),
    );
    return `<row r="${at + 1}" spans="1:${cells.length}">${cells.join("")}</row>`;
  });
  const strings = [...shared.keys()].map((text) => `<si><t>${text}</t></si>`).join("");
  return workbookOf(`<sheetData>${rows.join("")}</sheetData>`, {
    strings,
    formats: ["yyyy-mm-dd", "yyyy-mm-dd h:mm:ss"],
    deflates: true,
  });
}

export const xlsx = {
  ...csv,
  file: "orders.xlsx",
  open: (fields) => JSON.stringify(Object.keys(fields)),
  write(records, fields) {
    const paths = bodies.pathsOf(fields);
    return records.map((record) => `\n${JSON.stringify(paths.map(([, path]) => valueAt(record, path)))}`).join("");
  },
  save: (path, bytes) => writeFileSync(path, sheetOf(String(bytes).split("\n"))),
};
