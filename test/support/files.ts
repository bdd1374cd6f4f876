import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { testFolder } from "./platform.ts";
import { Loader } from "./run.ts";

export { workbookOf, zipOf } from "./archives.mjs";

/** A connector whose one node loads `acme.items`. By default it reads the CSV files beside it. */
export const fileConnector = (node = {}, location = { type: "local", path: "." }, parameters = {}) => ({
  apiVersion: "penstock/v1",
  kind: "Connector",
  metadata: { name: "acme", connector_type: "file" },
  spec: { location, parameters, nodes: { items: { glob: "*.csv", ...node } } },
});

/** Fields from their types. */
export const typed = (types) => Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A folder of files, and the engine in this process. */
export class Folder {
  path = testFolder();
  loader = new Loader();

  constructor(files = {}) {
    this.loader.platform.policy.allowPaths = [this.path];
    this.write(files);
  }

  write = (files) => writeFiles(this.path, files);
  connector = (node) => fileConnector({ glob: "*", ...node }, { type: "local", path: this.path });
  ends = (status, node, options) => this.loader.ends(status, this.connector(node), {}, options);
  completes = (node, options) => this.ends("Completed", node, options);
  /** Gives the message. */
  fails = async (node) => (await this.ends("Failed", node)).errors[0].message;
  rows = (columns, order = "id") => this.loader.query(`select ${columns} from acme.items order by ${order}`);
  types = async () => Object.fromEntries(await this.loader.query("select column_name, column_type from (describe acme.items)"));
}

/** A CSV of the ids 1 to `count`, whose second column comes from the id. */
export function csvOf(count, value = (id) => `row ${id}`, header = "id,value") {
  return `${header}\n${Array.from({ length: count }, (_, index) => `${index + 1},${value(index + 1)}\n`).join("")}`;
}
