import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "../../../shared/core/exact.ts";
import { Malformed } from "../../../shared/records/shape.ts";
import { decodeMessage } from "../../../shared/sources/postgres/cdc/pgoutput.ts";
import { parseArray } from "../../../shared/sources/postgres/values.ts";
import { pageOf, Sorter } from "../../../shared/sources/tap/messages.ts";
import { between, fuzz, oneOf, textFrom, unlessRefused } from "../../support/fuzz.ts";

const whole = (value, bytes = 4) =>
  Buffer.from(
    BigInt.asUintN(bytes * 8, BigInt(value))
      .toString(16)
      .padStart(bytes * 2, "0"),
    "hex",
  );
const message = (...parts) => Buffer.concat(parts.flat(9).map((part) => Buffer.from(part)));
const text = textFrom([..."NKOtnué東😀\\ "]);
const oid = between(0, 2 ** 32 - 1);

test("pgoutput's changes give back their rows", () => {
  const tuple = fc.array(fc.oneof(text, oneOf(null, undefined)));
  const cell = (value) =>
    typeof value === "string" ? ["t", whole(Buffer.byteLength(value)), value] : value === null ? "n" : "u";
  const part = (letter, cells) => (cells ? [letter, whole(cells.length, 2), cells.map(cell)] : []);
  return fuzz(
    500,
    [oneOf("I", "U", "D"), oid, oneOf("K", "O"), fc.option(tuple, { nil: undefined }), tuple],
    (letter, table, kind, before, after) => {
      const [old, row] = { I: [undefined, after], U: [before, after], D: [after, undefined] }[letter];
      const decoded = decodeMessage(message(letter, whole(table), part(kind, old), part("N", row)));
      expect(decoded).toEqual({ type: "change", oid: table, isUpdate: letter === "U", old, row });
    },
  );
});

test("pgoutput's relations, truncations and beginnings give back their parts", () => {
  const columns = fc.array(fc.record({ name: text, oid, modifier: fc.integer() }));
  return fuzz(300, [oid, text, columns, fc.array(oid), fc.bigInt(0n, 2n ** 64n - 1n)], (table, name, given, oids, commitLsn) => {
    const written = given.map((column) => ["\x01", column.name, "\0", whole(column.oid), whole(column.modifier)]);
    const relation = message("R", whole(table), name, "\0", name, "\0d", whole(given.length, 2), written);
    expect(decodeMessage(relation)).toEqual({ type: "relation", oid: table, columns: given });
    expect(
      decodeMessage(
        message(
          "T",
          whole(oids.length),
          "\0",
          oids.map((each) => whole(each)),
        ),
      ),
    ).toEqual({ type: "truncate", oids });
    expect(decodeMessage(message("B", whole(commitLsn, 8), whole(0, 8), whole(table)))).toEqual({
      type: "begin",
      commitLsn,
      xid: table,
    });
  });
});

test("an element of an array may have millions of escapes", () => {
  expect(parseArray(`{"${'\\"a'.repeat(6e6)}",b}`, (element) => element.length)).toEqual([12e6, 1]);
});

async function sorted(output, size) {
  const taken = [];
  const sorter = new Sorter((stream, entry) => taken.push([stream, pageOf([entry], 0).records[0]]));
  const bytes = Buffer.from(output);
  await sorter.read(
    Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size)),
  );
  sorter.checkEnd();
  return { taken, state: sorter.state };
}

test("a tap's records reach their streams, however its JSON is spelled and its output cut", () => {
  const name = textFrom([...'aé"\\ \u2028', '"stream":"a"', "😀"], 3);
  const record = fc.dictionary(oneOf("stream", "type", "record", "a"), fc.oneof(name, fc.nat()), { noNullPrototype: true });
  const sent = fc.record({
    stream: name,
    record,
    order: fc.shuffledSubarray(["type", "stream", "record"], { minLength: 3 }),
    isPython: fc.boolean(),
  });
  const lineOf = ({ order, isPython, ...rest }) => {
    const line = `{${order.map((key) => `"${key}":${isPython ? " " : ""}${JSON.stringify({ type: "RECORD", ...rest }[key])}`)}}`;
    return isPython ? line.replace(/[^ -~]/g, (unit) => `\\u${whole(unit.charCodeAt(0), 2).toString("hex")}`) : line;
  };
  return fuzz(300, [fc.array(sent), oneOf("\n", "\r\n", "\n\n"), between(1, 200)], async (all, end, size) => {
    const { taken, state } = await sorted(
      [...all.map(lineOf), '{"type":"STATE","value":{"at":9007199254740993}}'].join(end),
      size,
    );
    expect(taken).toEqual(all.map((each) => [each.stream, each.record]));
    expect(state).toBe('{"at":9007199254740993}');
  });
});

test("a record's line that is damaged is set aside or refused, and never vanishes", () => {
  const line = stringifyJson({ type: "RECORD", stream: "items", record: { id: 1 } });
  return fuzz(1000, [between(0, line.length), between(0, 6), textFrom([...'{}",: a'], 2)], async (at, cut, inserted) => {
    const damaged = line.slice(0, at) + inserted + line.slice(at + cut);
    const result = await unlessRefused(() => sorted(`${damaged}\n${line}\n`, 100));
    expect(
      result.taken.map(([, record]) => record instanceof Malformed || typeof record === "object"),
      damaged,
    ).toEqual([true, true]);
  });
});
