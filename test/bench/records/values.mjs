// What the cases' values look like in a body, and in the output of `penstock query`.
export const valueAt = (record, path) => path.reduce((value, key) => value[key], record);

/** Digits that are written as a number, though no double could hold them. `withBareNumbers` takes the marks away. */
export const bare = (digits) => `#${digits}#`;
export const withBareNumbers = (text) => text.replace(/"#([^#]*)#"|#([^#]*)#/g, "$1$2");

export const instant = (iso) => iso.replace(".000Z", "Z");

/** The row that the fields make of a record whose values are in their plain spelling. */
export function rowOf(record, fields) {
  const cells = Object.entries(fields).map(([name, { type, dataPath = name }]) => {
    const value = valueAt(record, dataPath.split(".")) ?? null;
    if (typeof value !== "string") return [name, value];
    return [name, type === "datetime" ? instant(value) : withBareNumbers(value)];
  });
  return Object.fromEntries(cells);
}
