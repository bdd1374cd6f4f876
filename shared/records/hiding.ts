// A hash or mask of a field that no record has hides nothing. If its name is misspelt, the value that it meant is still raw.
import type { Transformation } from "../manifest/records.ts";
import type { RecordShape } from "./shape.ts";

type Hiding = Extract<Transformation, { type: "hash" | "mask" }>;

/** For each hidden field whose step was given a record: whether some record had the field. */
export type Sought = Readonly<Record<string, boolean>>;

export const isHiding = (step: Transformation): step is Hiding => step.type === "hash" || step.type === "mask";

/** A field that a column is declared to read is not misspelt, unless a later step may put a raw value in its place. */
export function withDeclaredOptional(steps: readonly Transformation[], sources: readonly string[]): Transformation[] {
  return steps.map((step, index) =>
    isHiding(step) && sources.includes(step.field) && steps.slice(index).every(isHiding) ? { ...step, optional: true } : step,
  );
}

export function foundIn(sought: readonly (Sought | undefined)[]): string[] {
  return sought.flatMap((each) => Object.entries(each ?? {}).flatMap(([field, isFound]) => (isFound ? field : [])));
}

/** Why the records must not be stored, if so. The fields in `known` may be absent, as earlier records had them. */
export function hidingFault(
  { transformations }: RecordShape,
  sought: readonly (Sought | undefined)[],
  known: readonly string[] = [],
): string | undefined {
  const found = new Set([...known, ...foundIn(sought)]);
  const missed = transformations
    .filter(isHiding)
    .find(({ field, optional }) => !optional && !found.has(field) && sought.some((each) => each?.[field] === false));
  return (
    missed &&
    `No record has the field ${missed.field}, which is to be ${missed.type}ed, so the value may be raw under another name. Nothing was ` +
      `stored. Correct the field of the ${missed.type}, or give it optional: true if every record may lack it.`
  );
}
