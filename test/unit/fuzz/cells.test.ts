import fc from "fast-check";
import { expect, test } from "vitest";
import { bodyOf } from "../../../shared/core/body.ts";
import { readZip } from "../../../shared/records/decode/archive.ts";
import { readWorkbook } from "../../../shared/sources/file/formats/workbook.ts";
import { rowsOf } from "../../../shared/sources/file/formats/worksheet.ts";
import { workbookOf } from "../../support/files.ts";
import { between, fuzz, oneOf, textFrom, unlessRefused } from "../../support/fuzz.ts";

const DAY = 86_400_000;

async function cellsOf(cells, options?) {
  const book = await readWorkbook(await readZip(bodyOf(workbookOf(`<row>${cells}</row>`, options))));
  for await (const [row] of rowsOf(book, book.sheets[0])) return row.cells;
  return [];
}

const letters = (column) => (column < 0 ? "" : letters(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26)));
const hex = (character) => `_x${character.charCodeAt(0).toString(16).padStart(4, "0")}_`;
const escaped = (text) => text.replace(/_(?=x)|[\r\0]/g, hex).replace(/[<&>]/g, (character) => `&#${character.charCodeAt(0)};`);

test("text comes back from any column, shared, inline or from a formula", () =>
  fuzz(100, [textFrom(["_x000D_", "_x", "1", "😀", ..." <&\r\n\0"]), between(0, 16_381)], async (given, column) => {
    const text = `a${given}`;
    const runs = `<r><t>a</t></r><r><t>${escaped(given)}</t></r><rPh><t>sound</t></rPh>`;
    const cells = `<c r="${letters(column)}1" t="s"><v>0</v></c><c t="inlineStr"><is>${runs}</is></c><c t="str"><f>A1</f><v>${escaped(text)}</v></c>`;
    expect((await cellsOf(cells, { strings: `<si>${runs}</si>` })).slice(column)).toEqual([text, text, text]);
  }));

test("a date's serial number gives its second, under either epoch", () => {
  const [first, last] = [Date.UTC(1904, 0, 2) / 1000, Date.UTC(9999, 11, 31, 23, 59, 59) / 1000];
  const second = fc.oneof(between(first, last), between(1e9, 2e9), between(last - 86_400, last));
  const format = oneOf("yyyy-mm-dd hh:mm:ss", "[$-409]d/m/yy h:mm AM/PM;@", 'd "de" mmmm h:mm');
  return fuzz(200, [second, fc.boolean(), format], async (seconds, startsIn1904, code) => {
    const serial = (seconds * 1000 - (startsIn1904 ? Date.UTC(1904, 0) : Date.UTC(1899, 11, 30))) / DAY;
    const [text] = await cellsOf(`<c s="1"><v>${serial.toPrecision(17)}</v></c>`, { formats: [code], startsIn1904 });
    expect(text).toBe(new Date(seconds * 1000).toISOString().replace(".000", ""));
  });
});

test("a format that only dresses a number leaves it as it is", () => {
  const dress = textFrom(
    ['"days"', '" h"', "\\d", "\\ ", "_-", "_m", "* ", "[Red]", "[$kr.-406]", "[$USD]", "[>100]", "%", "E+00", ";"],
    4,
  );
  return fuzz(
    200,
    [fc.double({ min: -1e15, max: 1e15, noNaN: true }), oneOf("0.00", "#,##0", "General"), dress],
    async (value, code, more) => {
      expect(await cellsOf(`<c s="1"><v>${value}</v></c>`, { formats: [code + more] })).toEqual([value + 0]);
    },
  );
});

test("any cell is read or refused, and a blank one is no zero", async () => {
  const cell = fc.tuple(
    oneOf("n", "s", "b", "e", "d", "str", "?"),
    oneOf("0", "1", "2", "x"),
    textFrom([..."019.-e x", "1e308", "NaN"], 4),
  );
  await fuzz(300, [cell, fc.boolean()], async ([type, style, text], startsIn1904) => {
    const options = { formats: ["yyyy", "[h]:mm"], strings: "<si><t>a</t></si>", startsIn1904 };
    const [value] = (await unlessRefused(() => cellsOf(`<c t="${type}" s="${style}"><v>${text}</v></c>`, options))) ?? [];
    expect(String(value)).not.toMatch(text.includes("NaN") ? /^\+0/ : /NaN|^\+0/);
    if (text.trim() === "") expect(value).toBeUndefined();
  });
});
