import fc from "fast-check";
import { expect, test } from "vitest";
import { ColumnSpelling, noEvidence } from "../../../shared/sources/file/spelling/column.ts";
import { numberReadings } from "../../../shared/sources/file/spelling/numbers.ts";

const SEEDED = { seed: 1, numRuns: 2000 };
const numeric = fc.stringMatching(/^-?\d{0,4}([.,]\d{0,4}){0,3}$/);

test("bare digits and marks read as they do between spaces, and each reading is a JSON number", () => {
  fc.assert(
    fc.property(numeric, fc.boolean(), (text, isDeclared) => {
      const readings = numberReadings(text, isDeclared);
      expect(readings).toEqual(numberReadings(` ${text} `, isDeclared));
      for (const reading of readings) expect(JSON.parse(reading ?? "0")).toBeTypeOf("number");
    }),
    SEEDED,
  );
});

test("a column that remembers its readings ends as one that forgets them", () => {
  const dated = fc.stringMatching(/^[01]\d\.[01]\d\.2026( 1\d:30)?$/);
  const values = fc.oneof(...[numeric, dated, fc.oneof(numeric, dated)].map((value) => fc.array(value, { maxLength: 4 })));
  fc.assert(
    fc.property(values, fc.constantFrom(undefined, "number", "datetime"), (some, declared) => {
      const [remembered, forgotten] = [false, true].map((forgets) => {
        const column = new ColumnSpelling("a", noEvidence(), declared, undefined);
        for (const value of [...some, ...some]) {
          column.observe(value, () => "here");
          if (forgets) column.forgetReadings();
        }
        return [column.evidence, column.needsRespelling && some.map((value) => column.respell(value))];
      });
      expect(remembered).toEqual(forgotten);
    }),
    SEEDED,
  );
});
