import type * as z from "zod";
import { type CheckContext, stringsIn } from "../check/context.ts";
import { checkCommonNode } from "../check/records.ts";
import { type Draft, entriesOf } from "../check/shape.ts";
import { isDuration, parseDuration } from "../date-format.ts";
import type { Report } from "../diagnostics.ts";
import { MAX_NODES } from "../limits.ts";
import { suggest } from "../near-miss.ts";
import { parameterName } from "../parameters.ts";
import type { tap } from "./schema.ts";
import { isInside, splitAtSecrets } from "./settings.ts";

type TapDraft = Draft<z.input<typeof tap>>;

const MAX_FILES = 1000;
const TIMEOUT_MS = { least: 1000, most: 24 * 3_600_000 };

function checkFiles({ files, entry }: TapDraft, report: Report): void {
  if (!files) return;
  const paths = Object.keys(files);
  if (paths.length > MAX_FILES) {
    report.at("files").error(`a tap has at most ${MAX_FILES} files`);
    return;
  }
  const folded = paths.map((path) => path.toLowerCase());
  for (const [index, path] of paths.entries()) {
    const place = report.at("files", path);
    const own = path.toLowerCase();
    if (!isInside(path)) {
      place.error("a file's path must stay inside the tap's folder", "write it like lib/client.py, with no .. and no leading /");
    } else if (own.split("/")[0] === "node_modules") place.error("node_modules is made from requirements");
    else if (folded.some((other, at) => other.startsWith(`${own}/`) || (at < index && other === own))) {
      place.error("another file or a folder has this path", "case is ignored");
    }
  }
  if (entry !== undefined && !paths.includes(entry) && !report.at("files").isDamaged) {
    report.at("entry").error(`${entry} is not one of files`, suggest(entry, paths));
  }
}

function checkSettings({ settings }: TapDraft, context: CheckContext, report: Report): void {
  for (const [text, place] of stringsIn(settings, report.at("settings"))) {
    for (const [index, part] of splitAtSecrets(text).entries()) {
      if (index % 2 === 0) context.templates(part, {}, place);
      else if (!parameterName.safeParse(part).success)
        place.error("a secret that settings name starts with a letter, and holds only letters, digits, _ and -");
    }
  }
}

/** All but the names of its tables, which an `http` connector checks together with its own. */
export function checkTap(given: TapDraft, context: CheckContext, report: Report): void {
  checkFiles(given, report);
  checkSettings(given, context, report);
  const ms = given.timeout !== undefined && isDuration(given.timeout) ? parseDuration(given.timeout) : TIMEOUT_MS.least;
  if (ms < TIMEOUT_MS.least || ms > TIMEOUT_MS.most) report.at("timeout").error("a tap's time limit is from PT1S to PT24H");
  if (Object.keys(given.nodes ?? {}).length > MAX_NODES) report.at("nodes").error(`a connector has at most ${MAX_NODES} nodes`);
  const streams = new Set<string>();
  for (const [name, node, place] of entriesOf(given.nodes, report.at("nodes"))) {
    // The tap's catalog may give keys to a node that states none.
    const write = node.write?.mode === "upsert" && !node.isFullRefresh ? undefined : node.write;
    checkCommonNode(name, { ...node, write }, {}, context, place);
    if (node.write?.mode === "replaceWindow") place.at("write", "mode").error("a tap is not read by date, so it has no windows");
    const stream = node.stream ?? name;
    if (streams.has(stream)) place.error(`another node loads the stream ${stream}`);
    streams.add(stream);
  }
}
