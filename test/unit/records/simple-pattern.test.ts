import fc from "fast-check";
import { expect, test } from "vitest";
import { regexExtract, regexReplace } from "../../../shared/records/transform/regex.ts";
import { simplePattern } from "../../../shared/records/transform/simple-pattern.ts";

const words = (text) => fc.constantFrom(...text.split(" "));
const joined = (part, maxLength) => fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(""));
const character = fc.oneof(
  words(String.raw`a b 1 - é . \d \D \w \W \s \S \n \. \\ \$ \- \b \pL 😀`),
  fc
    .tuple(words("[ [^"), joined(words(String.raw`a b a-c 0-9 - ^ . \s \S \d \w \\ s \] \- [:alpha:]`), 3))
    .map(([open, items]) => `${open}${items}]`),
);
const repeat = fc.oneof(fc.constant(""), words("* + ? *? +? ?? {2} {0,2} {1,} {1,2}? {01}"));
const run = joined(
  fc.oneof({ arbitrary: fc.tuple(character, repeat).map((parts) => parts.join("")), weight: 8 }, words("^ $ |")),
  2,
);
const group = fc.tuple(words("( ( (?: (?i:"), run, words(") ) ) )+")).map((parts) => parts.join(""));
const pattern = joined(fc.oneof(run, group), 2);
const text = fc.string({ unit: fc.constantFrom(..."aaab11-_ \t\n\r\v\u00a0\u2028.\\s$^]é😀"), maxLength: 8 });

function apply(make, spec, values) {
  try {
    const step = make({ field: "a", ...spec });
    return values.map((a) => step({ a }, {}).a);
  } catch (error) {
    return error.code;
  }
}

test("a pattern gives what RE2 gives, whichever engine runs it", () => {
  fc.assert(
    fc.property(pattern, fc.array(text, { minLength: 5 }), words("- <$0> $1$12 $$1 $& $`$"), (given, values, replacement) => {
      // A flag that changes nothing keeps the pattern with RE2.
      for (const make of [regexExtract, regexReplace]) {
        expect(apply(make, { pattern: given, replacement }, values)).toEqual(
          apply(make, { pattern: `(?-i:${given})`, replacement }, values),
        );
      }
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test.each([
  [String.raw`\s+`, 1_000_000],
  [String.raw`\d{3}-(\d+)`, 1_000_000],
  ["<[^>]+>", 4095],
  [String.raw`\s+$`, 4095],
  [".*a{1000}", 65],
  ["(.*)@(.*)x", 63],
])("%s is simple for %d characters", (given, length) => {
  const { suits } = simplePattern(given);
  expect([suits("a".repeat(length)), suits("a".repeat(length + 1))]).toEqual([true, length === 1_000_000]);
});

test.each(["(a+)+$", "(a|a)*b", "a|b", "[^][a]", "(?-i:a)", `${"a?".repeat(30)}b`])("%s is left to RE2", (given) => {
  expect(simplePattern(given)).toBeUndefined();
});
