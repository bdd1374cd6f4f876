// The cases of `npm run bench:records`, as cases of this benchmark: each is named `records:NAME`.
import assert from "node:assert/strict";
import { CASES } from "../records/cases.mjs";
import { prepare } from "../records/serve.mjs";
import { NAME } from "./world.ts";

const ROWS = 1_000_000;

export function recordCases(seed) {
  const caseOf = (shape) => ({
    full: ROWS * shape.share,
    of: "records",
    async prepare(world, count) {
      const { document, check, stop } = await prepare(shape, { rows: count / shape.share, seed })();
      world.onEnd(stop);
      await world.apply(document);
      async function checked(run) {
        assert.deepEqual([run.status, run.errors], ["Completed", []]);
        assert.deepEqual((await world.cli("query", check.sql.replaceAll("bench.", `${NAME}.`))).answer, check.expected);
      }
      return { step: { run: {} }, check: checked };
    },
  });
  return Object.fromEntries(Object.entries(CASES).map(([name, shape]) => [`records:${name}`, caseOf(shape)]));
}
