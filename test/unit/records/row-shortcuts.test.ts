import fc from "fast-check";
import { expect, test } from "vitest";
import { ExactNumber } from "../../../shared/core/exact.ts";
import { parseAnyRows, parseRows } from "../../../shared/records/decode/csv-rows.ts";
import { Inference } from "../../../shared/records/infer.ts";
import { shapeOf } from "../../support/records.ts";

const SEEDED = { seed: 1, numRuns: 1000 };

test("text with no quotes is split into the rows that the parser gives", () => {
  const text = fc.string({ unit: fc.constantFrom(..."aé ,,;\t|\r\n\n\ufeff"), maxLength: 30, size: "max" });
  const dialect = fc.record({ delimiter: fc.constantFrom(...",;\t|"), newline: fc.constantFrom("\n", "\r") });
  fc.assert(
    fc.property(text, dialect, (...given) => {
      const [split, parsed] = [parseRows, parseAnyRows].map((parse) => {
        const rows = [];
        return [parse(...given, false, (cells, ...place) => rows.push([[...cells], ...place])), rows];
      });
      expect(split).toEqual(parsed);
    }),
    SEEDED,
  );
});

test("passing over settled keys infers the columns that looking at every value does", () => {
  const value = fc.constantFrom(null, 1, 1.5, "1", "a", true, [], "9007199254740993", new ExactNumber("9007199254740993"));
  const key = fc.constantFrom("a", "b", "c");
  const type = fc.record({ type: fc.constantFrom("integer", "number", "date", "datetime", "string", "boolean") });
  const page = fc.tuple(fc.option(fc.array(fc.tuple(key, type))), fc.array(fc.dictionary(key, value)));
  fc.assert(
    fc.property(fc.array(page, { maxLength: 3 }), fc.constantFrom([], [{ type: "trim" }]), (pages, transformations) => {
      const [quick, thorough] = [false, true].map((forgets) => {
        const inference = new Inference(shapeOf({ transformations }));
        return pages.map(([types, records]) => {
          inference.expect(types ? new Map(types) : undefined);
          for (const record of records) {
            if (forgets) inference.expect(new Map(types ?? []));
            inference.observe(record);
          }
          return inference.fields.toSorted((a, b) => a.name.localeCompare(b.name));
        });
      });
      expect(quick).toEqual(thorough);
    }),
    SEEDED,
  );
});
