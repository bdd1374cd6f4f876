// The parts of an xlsx file (ECMA-376) that the values of its cells depend on.
import { posix } from "node:path";
import { PenstockError } from "../../../core/errors.ts";
import type { Zip } from "../../../records/decode/archive.ts";
import { PLAIN_TEXT, type Visitor, walkPart } from "./xlsx-part.ts";

export interface Sheet {
  readonly name: string;
  readonly part: string;
  readonly isHidden: boolean;
}

export interface Workbook {
  readonly zip: Zip;
  readonly sheets: readonly Sheet[];
  readonly strings: readonly string[];
  /** The number format of each cell style. */
  readonly formats: readonly string[];
  readonly startsIn1904: boolean;
}

/** The texts that cells share are held in memory. */
const MAX_SHARED_CHARACTERS = 256_000_000;
const PLAIN_STRING = new RegExp(`<si>${PLAIN_TEXT}</si>`, "y");

/** The formats that a file names by number only, as far as they make a number a date or a time. */
function builtInFormat(id: number): string {
  if ((id >= 18 && id <= 21) || id === 32 || id === 33 || id === 45 || id === 47) return "h:mm:ss";
  if (id === 46) return "[h]:mm:ss";
  if (id === 22) return "yyyy-mm-dd h:mm";
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "yyyy-mm-dd" : "General";
}

/** Characters that XML cannot hold are written as `_x000D_`. */
export function unescaped(text: string): string {
  return text.includes("_x")
    ? text.replace(/_x([\da-f]{4})_/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    : text;
}

async function visitPart(zip: Zip, part: string | undefined, visitor: Visitor): Promise<void> {
  if (part !== undefined) for await (const _ of walkPart(zip, part, visitor));
}

async function readStrings(zip: Zip, part: string | undefined): Promise<string[]> {
  const strings: string[] = [];
  let characters = 0;
  let text = "";
  let isText = false;
  let isPhonetic = false;
  function end(rest = ""): void {
    text += rest;
    characters += Math.max(text.length, 16);
    if (characters > MAX_SHARED_CHARACTERS) {
      const limit = `${MAX_SHARED_CHARACTERS} characters`;
      throw new PenstockError("resource_exhausted", `Its different texts are over the limit of ${limit}. Save it as CSV.`);
    }
    strings.push(unescaped(text));
    text = "";
  }
  await visitPart(zip, part, {
    open(tag) {
      isPhonetic ||= tag === "rPh";
      isText = tag === "t" && !isPhonetic;
    },
    text(piece) {
      if (isText) text += piece;
    },
    close(tag) {
      isText = false;
      isPhonetic &&= tag !== "rPh";
      if (tag === "si") end();
    },
    shortcut: { parent: "sst", start: "<si>", pattern: PLAIN_STRING, take: (parts) => end(parts[1]) },
  });
  return strings;
}

async function readFormats(zip: Zip, part: string | undefined): Promise<string[]> {
  const custom = new Map<number, string | undefined>();
  const ids: number[] = [];
  let list = "";
  await visitPart(zip, part, {
    open(tag, { numFmtId = "0", formatCode }) {
      if (tag === "numFmts" || tag === "cellXfs") list = tag;
      else if (tag === "numFmt" && list === "numFmts") custom.set(Number(numFmtId), formatCode);
      else if (tag === "xf" && list === "cellXfs") ids.push(Number(numFmtId));
    },
    close(tag) {
      if (tag === list) list = "";
    },
  });
  return ids.map((id) => custom.get(id) ?? builtInFormat(id));
}

export async function readWorkbook(zip: Zip): Promise<Workbook> {
  const links: { id: string; type: string; part: string }[] = [];
  await visitPart(zip, "xl/_rels/workbook.xml.rels", {
    open(_, { Id: id = "", Type: type = "", Target: target = "" }) {
      links.push({ id, type: posix.basename(type), part: posix.resolve("/xl", target).slice(1) });
    },
  });
  const sheets: Sheet[] = [];
  let startsIn1904 = false;
  await visitPart(zip, "xl/workbook.xml", {
    open(tag, attributes) {
      if (tag === "workbookPr") startsIn1904 ||= /^(?:1|true)$/.test(attributes.date1904 ?? "");
      const id = tag === "sheet" && Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1];
      const link = links.find((each) => each.id === id && each.type === "worksheet");
      if (link) sheets.push({ name: attributes.name ?? "", part: link.part, isHidden: /hidden/i.test(attributes.state ?? "") });
    },
  });
  const partOf = (type: string): string | undefined => links.find((link) => link.type === type)?.part;
  const strings = await readStrings(zip, partOf("sharedStrings"));
  return { zip, sheets, strings, formats: await readFormats(zip, partOf("styles")), startsIn1904 };
}
