import fc from "fast-check";
import { expect, test } from "vitest";
import { valueAt, valueAtDotted, withValueAt } from "../../../shared/core/paths.ts";
import { render, renderJson } from "../../../shared/manifest/templates.ts";
import { fuzz, oneOf, textFrom } from "../../support/fuzz.ts";

const space = oneOf("", " ", " \n\t");
const key = oneOf("a", "b", "0", "1", "a.b", "b.a", "length", "constructor", "__proto__", "é", "a b");
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.nat(),
    fc.array(tie("tree"), { maxLength: 2 }),
    fc.array(fc.tuple(key, tie("tree")), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const placesIn = (value, path = []) => [
  [path, value],
  ...(typeof value === "object" ? Object.entries(value).flatMap(([name, part]) => placesIn(part, [...path, name])) : []),
];

test("a template is its text with each value in its place, and a value is never read as a template", () => {
  const value = textFrom(["{{ record.a }}", "$&", ..."{}|\"'\\ é"]);
  const part = fc.oneof(
    textFrom([..."}|\"' .", "{ "]).map((text) => ({ source: text, output: () => text })),
    fc.tuple(space, space).map(([a, b]) => ({ source: `{{${a}record.a${b}}}`, output: (given) => given })),
    fc
      .tuple(space, textFrom([..."{}|' :"]))
      .map(([a, text]) => ({ source: `{{ record.none${a}|${a}default${a}:${a}"${text}"${a}}}`, output: () => text })),
    space.map((a) => ({
      source: `{{ record.a${a}|${a}json | urlencode${a}}}`,
      output: (given) => encodeURIComponent(JSON.stringify(given)),
    })),
  );
  return fuzz(1000, [fc.array(part), value.filter(Boolean)], (parts, given) => {
    const source = parts.map((each) => each.source).join("");
    expect(render(source, { record: { a: given } }, "text")).toBe(parts.map(({ output }) => output(given)).join(""));
  });
});

test("a dotted path finds a value exactly when some keys, joined by dots, spell it", () =>
  fuzz(1000, [tree, fc.array(key, { minLength: 1, maxLength: 3 })], (record, keys) => {
    const places = placesIn(record).slice(1);
    for (const dotted of [keys, ...places.map(([path]) => path)].map((path) => path.join("."))) {
      const wanted = places.filter(([path]) => path.join(".") === dotted).map(([, value]) => value);
      expect(wanted.length > 0 ? wanted : [undefined]).toContain(valueAtDotted(record, dotted));
      expect(renderJson(`{{ record.${dotted} }}`, { record }, { dropUnset: true })).toBe(valueAtDotted(record, dotted));
    }
  }));

test("a value that is put at a path is found there, through JSON too, and the original is left alone", () =>
  fuzz(1000, [tree, fc.array(key, { maxLength: 4 })], (root, path) => {
    const before = JSON.stringify(root);
    expect(valueAt(JSON.parse(JSON.stringify(withValueAt(root, path, "new"))), path)).toBe("new");
    expect(JSON.stringify(root)).toBe(before);
  }));
