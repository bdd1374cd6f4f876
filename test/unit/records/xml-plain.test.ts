import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { PlainXml } from "../../../shared/records/decode/xml-plain.ts";
import { XmlReader } from "../../../shared/records/decode/xml-reader.ts";

afterEach(() => vi.restoreAllMocks());

function read(pieces, keepsRecords = true) {
  const reader = new XmlReader(["list", "row"], keepsRecords);
  try {
    const records = pieces.flatMap((piece) => reader.write(piece));
    reader.end();
    return JSON.stringify([records, reader.document]);
  } catch (error) {
    return error.message;
  }
}

function readByParser(...given) {
  const refusing = vi.spyOn(PlainXml.prototype, "element").mockReturnValue(undefined);
  const result = read(...given);
  refusing.mockRestore();
  return result;
}

const mostly = (usual, rare) =>
  fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 150 }, { arbitrary: fc.constantFrom(...rare), weight: 1 });
const joined = (part, maxLength) => fc.array(part, { maxLength }).map((parts) => parts.join(""));
const name = mostly(
  ["row", "a", "b", "m:a", "a.b", "a-b", "名", "__proto__", "constructor"],
  ["1a", "a×", "𐀀", "a·", ":", "a:b:c"],
);
const text = joined(
  mostly(
    ["x", "12", " ", "\n", "\r\n", "\t", "é", "😀", "&amp;", "&lt;", "&apos;", "&#233;", "&#x1F600;", "&#13;", "&#10;", ">", "]"],
    ["\r", "\x01", "\x85", "\u2028", "\uffff", "&", "&e;", "&#1;", "&#xD800;", "&#X41;", "&#x110000;", "]]>", "<", "'", '"'],
  ),
  3,
);
const declaration = 'xmlns:i="http://www.w3.org/2001/XMLSchema-instance"';
const attribute = fc.oneof(
  fc.tuple(name, mostly(["="], [" = ", ""]), fc.constantFrom('"', "'"), text).map(([n, is, q, value]) => n + is + q + value + q),
  fc.constantFrom('xsi:nil="true"', 'i:nil="1"', 'xsi:type="s"', 'xmlns="urn:a"', 'xmlns:m="urn:m"', declaration),
);
const space = mostly([" ", "\n", "\r\n\t"], ["", "\r"]);
const attributes = fc.oneof(
  fc.constant(""),
  fc.constant(""),
  joined(
    fc.tuple(space, attribute).map((parts) => parts.join("")),
    2,
  ),
);
const other = mostly(["", "<![CDATA[<&\r\n]]]>"], ["<!-- <row> -->", "<?pi ></row><row>?>", "<![CDATA[\x01]]>", "</a>", "<!x>"]);
const elementOf = (names, depth) =>
  fc
    .tuple(names, attributes, fc.constantFrom("", "", " "), depth === 0 ? text : contentOf(depth), fc.boolean())
    .map(([tag, more, gap, inner, isShort]) =>
      isShort && !inner ? `<${tag}${more}${gap}/>` : `<${tag}${more}${gap}>${inner}</${tag}>`,
    );
const contentOf = (depth) => fc.oneof(text, joined(fc.oneof(elementOf(name, depth - 1), elementOf(name, 0), text, other), 4));
const rows = fc.array(fc.oneof({ arbitrary: elementOf(fc.constantFrom("row", "m:row", "next"), 2), weight: 5 }, text), {
  maxLength: 4,
});

test("records read without the parser give its values and its errors, in any pieces", () => {
  const prologs = fc.constantFrom("", '<?xml version="1.0"?>', '<?xml version="1.1"?>');
  const damage = fc.option(fc.nat(), { freq: 2 });
  fc.assert(
    fc.property(prologs, rows, damage, fc.integer({ min: 20, max: 2000 }), fc.boolean(), (prolog, some, cut, size, keeps) => {
      const characters = [...`${prolog}<list><row>1</row>${some.join("").repeat(3)}</list>`];
      if (cut !== null) characters.splice(-1 - (cut % Math.ceil(characters.length / 3)), 1);
      const pieces = [];
      for (let at = 0; at < characters.length; at += size) pieces.push(characters.slice(at, at + size).join(""));
      expect(read(pieces, keeps)).toBe(readByParser(pieces, keeps));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test("the parser is spared usual records, and takes over for one that is not", () => {
  const element = vi.spyOn(PlainXml.prototype, "element");
  const row = '\r\n <m:row id="a&amp;b"><n>é &lt; 1</n><c><![CDATA[<>]]></c><z xsi:nil="true"/></m:row>';
  const record = { "@id": "a&b", n: "é < 1", c: "<>", z: null };
  const [records] = JSON.parse(read([`<list>${row}${row}<row><!-- -->1</row>${row}</list>`]));
  expect(records).toEqual([record, record, "1", record]);
  expect(element.mock.results.filter(({ value }) => value?.["@id"])).toHaveLength(2);
});

test("the limit of depth is the same in every record", () => {
  const nested = (depth) => [`<list><row>1</row><row>${"<a>".repeat(depth - 2)}${"</a>".repeat(depth - 2)}</row></list>`];
  expect(read(nested(256))).toMatch(/^\[/);
  expect(read(nested(257))).toMatch(/limit of 256/);
});
