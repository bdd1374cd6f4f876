import type { Path } from "../sources/http/paging/names.ts";
import type { Written } from "./built.ts";

export function byNextUrl(path: Path): Written {
  if (path.join() === "@odata.nextLink") return { preset: "odata" };
  return { type: "cursor", cursor: { from: "body", path }, inject: { into: "path" } };
}

/** Fails a run as soon as an answer points to a page that the manifest cannot ask for. */
export function failWhenMore(path: Path, last?: boolean): Written {
  const bodyMatch = last === undefined ? { path, notEquals: "" } : { path, equals: !last };
  return { responseFilters: [{ bodyMatch, action: "FAIL", message: "There is another page. Give this node its pagination." }] };
}
