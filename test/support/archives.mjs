import { crc32, deflateRawSync } from "node:zlib";

/** A zip whose files are stored as they are, unless it `deflates`. */
export function zipOf(files, { deflates = false, checksum = crc32 } = {}) {
  const local = [];
  const central = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, plain, facts] = [Buffer.from(path), Buffer.from(content), Buffer.alloc(26)];
    const bytes = deflates ? deflateRawSync(plain, { level: 1 }) : plain;
    facts.writeUInt16LE(20, 0);
    facts.writeUInt16LE(deflates ? 8 : 0, 4);
    facts.writeUInt32LE(checksum(plain), 10);
    facts.writeUInt32LE(bytes.length, 14);
    facts.writeUInt32LE(plain.length, 18);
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
export function workbookOf(rows, { strings = "", formats = [], startsIn1904 = false, deflates = false } = {}) {
  const link = (type) => `<Relationship Id="${type}" Type="/${type}" Target="${type}.xml"/>`;
  const codes = formats.map((code, at) => `<numFmt numFmtId="${200 + at}" formatCode="${code.replaceAll('"', "&quot;")}"/>`);
  const styles = formats.map((_, at) => `<xf numFmtId="${200 + at}"/>`);
  const parts = {
    "xl/_rels/workbook.xml.rels": `<Relationships>${["worksheet", "sharedStrings", "styles"].map(link).join("")}</Relationships>`,
    "xl/workbook.xml": `<workbook><workbookPr date1904="${startsIn1904}"/><sheet name="Sheet1" r:id="worksheet"/></workbook>`,
    "xl/worksheet.xml": `<worksheet>${rows}</worksheet>`,
    "xl/sharedStrings.xml": `<sst>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><cellXfs><xf/>${styles.join("")}</cellXfs></styleSheet>`,
  };
  return zipOf(parts, { deflates });
}
