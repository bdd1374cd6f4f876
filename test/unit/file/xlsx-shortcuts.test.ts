import fc from "fast-check";
import { expect, test } from "vitest";
import { bodyOf } from "../../../shared/core/body.ts";
import { readZip } from "../../../shared/records/decode/archive.ts";
import { readWorkbook } from "../../../shared/sources/file/formats/workbook.ts";
import { rowsOf } from "../../../shared/sources/file/formats/worksheet.ts";
import { workbookOf } from "../../support/files.ts";

async function read(sheet, strings) {
  const zip = await readZip(bodyOf(workbookOf(sheet, { strings, formats: ["yyyy-mm-dd"] })));
  try {
    const book = await readWorkbook(zip);
    const rows = [];
    for await (const more of rowsOf(book, book.sheets[0])) rows.push(...more);
    return { rows, strings: book.strings };
  } catch (error) {
    return error.message;
  } finally {
    zip.close();
  }
}

/** No shortcut takes an element with a line break after its name. */
const forParser = (xml) => xml.replace(/<(c|si)\b/g, "<$1\n");

const mostly = (usual, rare) =>
  fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 40 }, { arbitrary: fc.constantFrom(...rare), weight: 1 });
const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(""));
const several = (part) => fc.array(part, { minLength: 1, maxLength: 4 }).map((all) => all.join(""));
const the = fc.constant;
const text = mostly(["0", "1", "45000.5", "", " ", "é😀", "a&amp;b", "a\r\nb", "_x000D_", "1E+21"], ["&", "\x01", "]]>"]);
const t = joined(fc.constantFrom("<t>", '<t xml:space="preserve">'), text, the("</t>"));
const string = joined(the("<si>"), fc.oneof(t, t, joined(the("<r>"), t, the("</r><rPh>"), t, the("</rPh>"))), the("</si>"));
const attributes = mostly(
  ["", ' s="1"', ' t="b"', ' t="str"', ' s="0" t="inlineStr"', ' t="n" s="1"', ' t="e"', ' cm="1"'],
  [' t="s"', ' s="1" t="n" s="0"'],
);
const content = fc.oneof(
  fc.constantFrom("/>", " />", "></c>"),
  joined(mostly([">", ">", "><f>A1+1</f>", '><f t="shared" si="0"/>'], ["><f>&</f>"]), the("<v>"), text, the("</v></c>")),
  joined(the("><is>"), t, the("</is></c>")),
);
const cell = fc.oneof(
  { arbitrary: joined(mostly(['<c r="A1"', '<c r="C1"', '<c r="AB1"', "<c"], ['<c r="ZZZ1"']), attributes, content), weight: 4 },
  fc.constantFrom('<c r="B1" t="s"><v>0</v></c>', '<!-- ><c r="D1"><v>9</v></c> -->', "\n"),
);
const row = joined(fc.constantFrom("<row>", '<row r="7">'), several(cell), the("</row>"));

test("cells and texts that are read by a pattern give the parser's values and errors", async () => {
  await fc.assert(
    fc.asyncProperty(several(row), several(string), async (sheet, strings) => {
      expect(await read(sheet, strings)).toEqual(await read(forParser(sheet), forParser(strings)));
    }),
    { seed: 1, numRuns: 300 },
  );
});
