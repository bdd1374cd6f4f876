import fc from "fast-check";
import { PenstockError } from "../../shared/core/errors.ts";

/** `FUZZ_SCALE=100` tries a hundred times as many cases, and `FUZZ_SEED` others. */
const [scale, seed] = [Number(process.env.FUZZ_SCALE ?? 1), Number(process.env.FUZZ_SEED ?? 1)];

/** Holds `check` to values of these arbitraries. It fails by throwing. */
export function fuzz(runs: number, arbitraries: fc.Arbitrary<unknown>[], check: (...values) => unknown): Promise<void> {
  const property = fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values)));
  return fc.assert(property, { seed, numRuns: runs * scale, endOnFailure: scale > 1 });
}

export const oneOf = (...values) => fc.constantFrom(...values);
export const between = (min: number, max: number) => fc.integer({ min, max });
export const textFrom = (pieces, maxLength = 10) => fc.string({ unit: oneOf(...pieces), maxLength, size: "max" });
export const padded = (number, width = 2) => String(number).padStart(width, "0");

/** The result, or `undefined` for a refusal that is meant for a user. Any other error is thrown. */
export async function unlessRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PenstockError) return undefined;
    throw error;
  }
}
