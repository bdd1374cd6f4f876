import fc from "fast-check";
import { expect, test } from "vitest";
import { compileGlob } from "../../../shared/sources/file/glob.ts";
import { range } from "../../support/documents.ts";
import { between, fuzz, oneOf, padded, textFrom, unlessRefused } from "../../support/fuzz.ts";

const literal = (text) => ({ glob: text, pattern: text.replace(/\W/g, "\\$&"), examples: [text] });

/** A piece of a glob, what it means as a regular expression, and names that come near it. */
const piece = fc.oneof(
  oneOf("a", "B", "1", "é", " ", "-", ".csv", "(1)", "+", "$", "^", "!", "@", "|", ",", '"', "'", "=").map(literal),
  oneOf(
    { glob: "?", pattern: "[^/]", examples: ["a", "1", "/"] },
    { glob: "x*", pattern: "x[^/]*", examples: ["x", "xab", "x/a"] },
    { glob: "[a-c]", pattern: "[a-c]", examples: ["b", "d"] },
    { glob: "[!a]", pattern: "[^a/]", examples: ["a", "b", "!"] },
    { glob: "[^a]", pattern: "[^a/]", examples: ["a", "b"] },
    { glob: "{a,bc}", pattern: "(?:a|bc)", examples: ["a", "bc", "b"] },
    { glob: "{a..c}", pattern: "[a-c]", examples: ["b", "d"] },
    { glob: "d/**/e", pattern: "d/(?:[^/]+/)*e", examples: ["d/e", "d/a/b/e", "de"] },
  ),
  fc.tuple(between(0, 12), between(0, 30), oneOf(1, 2)).map(([from, more, width]) => {
    const all = range(from, from + more).map((each) => padded(each, from < 10 ? width : 1));
    return { glob: `{${all[0]}..${all.at(-1)}}`, pattern: `(?:${all.join("|")})`, examples: [...all, `${from + more + 1}`] };
  }),
);

test("a glob matches the names that its pieces describe, and they are all within its base and depth", () =>
  fuzz(2000, [fc.array(fc.tuple(piece, fc.nat()), { maxLength: 4 })], (pieces) => {
    const all = (pick) => `n${pieces.map(([each, choice]) => pick(each, choice)).join("")}n`;
    const [written, name] = [all(({ glob }) => glob), all(({ examples }, choice) => examples[choice % examples.length])];
    const glob = compileGlob(written);
    const isMatch = new RegExp(`^${all(({ pattern }) => pattern)}$`, "i").test(name);
    expect(glob.matches(name), `${written} and ${name}`).toBe(isMatch);
    if (isMatch)
      expect(name.startsWith(glob.base) && name.slice(glob.base.length).split("/").length - 1 <= glob.depth).toBe(true);
  }));

test.each([
  ["a^^$$.csv", "a^^$$.csv"],
  ["month-{1..12}.csv", "month-11.csv"],
  ["{2020..2026}/[!_]*.csv", "2024/a.csv"],
  ['"a".csv', '"a".csv'],
])("%s matches %s", (glob, name) => expect(compileGlob(glob).matches(name)).toBe(true));

test("any text is a glob, or is refused", () =>
  fuzz(2000, [textFrom([..."a1/.*?[]{},!^-\\()", "..", "[:alpha:]"]), textFrom("a1/.")], async (written, name) => {
    expect([true, false, undefined]).toContain(await unlessRefused(() => compileGlob(written).matches(name)));
  }));
