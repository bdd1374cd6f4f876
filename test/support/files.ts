import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { testFolder } from "./platform.ts";
import { Loader } from "./run.ts";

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

/** A zip whose files are stored as they are. */
export function zipOf(files) {
  const local = [];
  const central = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, bytes, facts] = [Buffer.from(path), Buffer.from(content), Buffer.alloc(26)];
    facts.writeUInt16LE(20, 0);
    facts.writeUInt32LE(crc32(bytes), 10);
    for (const at of [14, 18]) facts.writeUInt32LE(bytes.length, at);
    facts.writeUInt16LE(name.length, 22);
    const place = Buffer.alloc(14);
    place.writeUInt32LE(offset, 10);
    local.push(Buffer.from("PK\x03\x04"), facts, name, bytes);
    central.push(Buffer.from("PK\x01\x02\x14\0"), facts, place, name);
    offset += 30 + name.length + bytes.length;
  }
  const end = Buffer.alloc(18);
  for (const at of [4, 6]) end.writeUInt16LE(Object.keys(files).length, at);
  end.writeUInt32LE(Buffer.concat(central).length, 8);
  end.writeUInt32LE(offset, 12);
  return Buffer.concat([...local, ...central, Buffer.from("PK\x05\x06"), end]);
}

/** An xlsx file of one sheet, from the XML of its rows and shared texts. The cell style `s="1"` has the first of `formats`. */
export function workbookOf(rows, { strings = "", formats = [], startsIn1904 = false } = {}) {
  const link = (type) => `<Relationship Id="${type}" Type="/${type}" Target="${type}.xml"/>`;
  const codes = formats.map((code, at) => `<numFmt numFmtId="${200 + at}" formatCode="${code.replaceAll('"', "&quot;")}"/>`);
  const styles = formats.map((_, at) => `<xf numFmtId="${200 + at}"/>`);
  return zipOf({
    "xl/_rels/workbook.xml.rels": `<Relationships>${["worksheet", "sharedStrings", "styles"].map(link).join("")}</Relationships>`,
    "xl/workbook.xml": `<workbook><workbookPr date1904="${startsIn1904}"/><sheet name="Sheet1" r:id="worksheet"/></workbook>`,
    "xl/worksheet.xml": `<worksheet>${rows}</worksheet>`,
    "xl/sharedStrings.xml": `<sst>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><cellXfs><xf/>${styles.join("")}</cellXfs></styleSheet>`,
  });
}

/** A CSV of the ids 1 to `count`, whose second column comes from the id. */
export function csvOf(count, value = (id) => `row ${id}`, header = "id,value") {
  return `${header}\n${Array.from({ length: count }, (_, index) => `${index + 1},${value(index + 1)}\n`).join("")}`;
}
