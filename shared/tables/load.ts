import type { Platform } from "../ports/platform.ts";
import { tableHome } from "./home.ts";
import { lettersHome } from "./letters/home.ts";
import { closeSettled, keepLetters } from "./letters/keep.ts";
import { letteredKeys } from "./letters/read.ts";
import { applyLoad, type LetterHooks } from "./load/apply.ts";
import type { LoadOptions, LoadRequest, LoadResult } from "./requests.ts";
import { withTools } from "./tools.ts";

/**
 * Commits a node's landed rows to its table. New dead letters are committed before the rows and replayed ones are closed after
 * them, so a record is in one of the two at every moment.
 */
export function loadTable(platform: Platform, request: LoadRequest, { redact, pause }: LoadOptions): Promise<LoadResult> {
  return withTools(platform, async (tools) => {
    const home = lettersHome(platform, request.ref.project, request.ref.connection);
    const letters: LetterHooks = {
      keep: (merge, conflicts) => keepLetters(tools, home, request, { merge, conflicts, redact }),
      keys: (fields) => letteredKeys(tools, home, request.node, fields),
    };
    const result = await applyLoad(tableHome(platform, request.ref), { tools, load: request, pause, letters });
    await closeSettled(tools, home, request);
    return result;
  });
}
