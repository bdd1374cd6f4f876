import { statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { indexLines } from "../../../shared/tables/search/indexer.ts";
import { lookUp } from "../../../shared/tables/search/lookup.ts";
import { wordsOf } from "../../../shared/tables/search/words.ts";
import { range } from "../../support/documents.ts";
import { testFolder } from "../../support/platform.ts";

async function indexOf(texts: string[]) {
  const folder = testFolder();
  const [lines, path] = [join(folder, "lines"), join(folder, "postings")];
  writeFileSync(lines, texts.map((text, pos) => `${pos} ${text}\n`).join(""));
  await indexLines(lines, path);
  const { size: bytes } = statSync(path);
  async function find(word: string) {
    const batches = [];
    for await (const batch of lookUp({ key: "postings", bytes }, path, [word])) batches.push(batch);
    return batches;
  }
  return { path, bytes, find };
}

function scanned(texts: string[], word: string) {
  const chunks = texts.flatMap((text, pos) => {
    const words = wordsOf(text);
    return range(0, Math.ceil(words.length / 200) - 1).map((nth) => ({ pos, words: words.slice(nth * 200, nth * 200 + 200) }));
  });
  return chunks
    .map(({ pos, words }, chunk) => ({
      word: 0,
      pos,
      chunk,
      size: words.length,
      times: words.filter((each) => each === word).length,
    }))
    .filter(({ times }) => times > 0);
}

test("words have no case or accents, however they are composed", () => {
  expect(wordsOf("Zürich ZU\u0308RICH İzmir ΟΔΟΣ οδός a_b 1.5 東京の 서울")).toEqual(
    "zurich zurich izmir οδοσ οδοσ a b 1 5 東 京 の 서울".split(" "),
  );
  expect(wordsOf("Straße STRASSE Łódź KØBENHAVN Đà Diyarbakır")).toEqual(
    "strasse strasse lodz kobenhavn da diyarbakir".split(" "),
  );
});

test("the index finds what a scan of the texts finds", async () => {
  const piece = fc.oneof(
    fc.constantFrom(" ", "\0", "\r", '"', ".", "—", "A", "a", "7", "é", "e\u0301", "Σ", "東", "🎁", "x ".repeat(150)),
    fc.string({ unit: "grapheme", maxLength: 3 }),
  );
  const text = fc.array(piece, { maxLength: 20 }).map((pieces) => pieces.join(""));
  const finds = fc.asyncProperty(fc.array(text, { maxLength: 8 }), async (texts) => {
    const { find } = await indexOf(texts);
    for (const word of new Set(wordsOf(`absent ${texts.join(" ")}`)))
      expect((await find(word)).flat()).toEqual(scanned(texts, word));
  });
  await fc.assert(finds, { seed: 1, numRuns: 60 });
});

test("a large file is indexed in segments, through words and rows that are cut between blocks", async () => {
  const unique = range(0, 99_999).map((n) => `every ü${n} b${n} c${n} ${n % 30_000 === 0 ? "rare" : ""}`);
  const texts = [...unique, `${"long ".repeat(2_200_000)}rare`, `${"z".repeat(3_000_000)} rare`];
  const { find, path, bytes } = await indexOf(texts);
  const rare = await find("rare");
  expect(rare.length).toBeGreaterThan(2);
  expect(rare.flat().map(({ pos }) => pos)).toEqual([0, 30_000, 60_000, 90_000, 100_000, 100_001]);
  expect((await find("every")).flat().every(({ pos, chunk, times }, n) => pos === n && chunk === n && times === 1)).toBe(true);
  expect((await find("long")).flat().reduce((sum, { times }) => sum + times, 0)).toBe(2_200_000);
  expect((await find("u99999")).flat()).toMatchObject([{ pos: 99_999, size: 4 }]);
  truncateSync(path, bytes >> 1);
  await expect(find("rare")).rejects.toThrow(/is damaged/);
});
