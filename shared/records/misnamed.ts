import { looseName } from "./column-names.ts";
import type { RecordShape } from "./shape.ts";

const RESHAPING = ["flatten", "keysToLower", "explode"];

/** Warnings of what a node looks for in vain, given the keys that its raw records have had. */
export function noteMisnamed({ fields, transformations }: RecordShape, keys: readonly string[]): string[] {
  if (keys.length === 0) return [];
  const present = new Set(keys);
  for (const step of transformations) {
    if (step.type === "explode" && step.path[0] !== undefined && !present.has(step.path[0])) {
      return [
        `No record has ${step.path[0]}, so explode gives no rows. The keys there are: ${keys.toSorted().slice(0, 30).join(", ")}.`,
      ];
    }
    if (RESHAPING.includes(step.type)) return [];
    if (step.type === "add" || step.type === "coalesce") present.add(step.field);
    if ("to" in step && step.to !== undefined) present.add(step.to);
  }
  // A field may well be absent from every record, so only one whose key is there in another spelling is a mistake.
  const spellings = new Map(keys.map((key) => [looseName(key), key]));
  return fields.flatMap(({ name, path = name }) => {
    const [first = "", ...rest] = typeof path === "string" ? path.split(".") : path;
    const meant = spellings.get(looseName(first));
    if (meant === undefined || present.has(first)) return [];
    return `The field ${name} is null, as no record has ${first}. Did you mean dataPath: ${[meant, ...rest].join(".")}?`;
  });
}
