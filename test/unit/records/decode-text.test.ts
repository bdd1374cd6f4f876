import { expect, test } from "vitest";
import { Undecodable } from "../../../shared/records/decode/index.ts";
import { decodeAll, inPieces } from "../../support/records.ts";

const BODIES = [
  ["json", '[{"city":"Köln"}]', [], /Content-Type/],
  ["jsonl", '{"city":"Köln"}\n', [], /Content-Type/],
  ["xml", "<rows><row><city>Köln</city></row></rows>", ["rows", "row"], /Content-Type/],
  ["csv", "city\nKöln\n", [], /csv\.encoding/],
];

test.each(BODIES)("%s that is not UTF-8 is refused unless its charset is named", async (format, text, recordPath, advice) => {
  const western = Buffer.from(text, "latin1");
  for (const body of [western, inPieces(western, 5)]) {
    await expect(decodeAll(body, { format, recordPath })).rejects.toThrow(/not valid utf-8/i);
    await expect(decodeAll(body, { format, recordPath })).rejects.toThrow(advice);
    expect((await decodeAll(body, { format, recordPath, charset: "iso-8859-1" })).records).toEqual([{ city: "Köln" }]);
  }
});

test.each(BODIES)("%s that ends within a character is cut short, and U+FFFD itself is text", async (format, text, recordPath) => {
  const cut = Buffer.from(text).subarray(0, text.indexOf("ö") + 1);
  await expect(decodeAll(cut, { format, recordPath })).rejects.toThrow(Undecodable);
  expect((await decodeAll(text.replace("ö", "\ufffd"), { format, recordPath })).records).toEqual([{ city: "K\ufffdln" }]);
});
