import { PenstockError } from "../core/errors.ts";
import type { TableRef } from "../ports/catalog.ts";
import type { Platform } from "../ports/platform.ts";
import type { Column } from "../records/shape.ts";
import { tableHome } from "./home.ts";
import { fieldNamed, icebergType, manifestType } from "./iceberg/types.ts";
import type { LoadRequest, LoadResult, TableShape } from "./requests.ts";
import { checkNames, evolve } from "./schema.ts";
import { openTable, readTable } from "./table.ts";
import { exceedsDouble, isSameType, widerType } from "./widening.ts";

/** Refuses declared columns that the table cannot take without changing a stored value. */
export async function checkColumns(
  platform: Platform,
  ref: TableRef,
  columns: readonly Column[],
  shape: TableShape,
): Promise<void> {
  const table = await readTable(tableHome(platform, ref));
  checkNames(table.home.name, columns);
  for (const column of columns) {
    const field = fieldNamed(table.fields, column.name);
    if (!field) continue;
    const type = icebergType(column);
    const isRounded = field.type === "long" && type === "double" && exceedsDouble((await openTable(table)).data, field);
    const needed = isRounded ? "string" : widerType(field.type, type);
    if (isSameType(needed, type)) continue;
    const why = isRounded ? "it holds whole numbers that a number would round" : "stored values might not fit";
    throw new PenstockError(
      "failed_precondition",
      `The column ${field.name} of ${table.home.name} cannot change from ${manifestType(field.type)} to ${manifestType(type)}: ${why}. ` +
        `Declare it as ${manifestType(needed)}, give the field another name, or load a new table with destinationName.`,
    );
  }
  evolve(table, columns, shape);
}

/** What came of a load, if the table has it. A table that cannot be read has none. */
export async function committedLoad(
  platform: Platform,
  { id, ref }: Pick<LoadRequest, "id" | "ref">,
): Promise<LoadResult | undefined> {
  try {
    return (await readTable(tableHome(platform, ref))).memory.loads.find((load) => load.id === id);
  } catch (error) {
    if (error instanceof PenstockError) return undefined;
    throw error;
  }
}

/** Gives the table a new version and no other change, so that a commit which is on its way meets a conflict. */
export async function unsettle(platform: Platform, ref: TableRef): Promise<void> {
  const home = tableHome(platform, ref);
  const pointer = await home.pointer();
  if (!pointer) return;
  const columns = (await readTable(home)).fields.map(({ name, type }) => ({ name, type }));
  // If this fails, another commit has made the new version.
  await home.swap(pointer.version, { location: pointer.location, columns });
}
