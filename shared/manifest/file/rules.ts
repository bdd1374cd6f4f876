import { valueAt } from "../../core/paths.ts";
import { CreateEmptyTables } from "../built-in-parameters.ts";
import type { ParameterRules } from "../connector-types.ts";
import { parametersIn } from "../templates.ts";

/** The column that says which file a row came from. */
export const FILE_COLUMN = "_file";

export const CREDENTIAL_KEYS = ["secretAccessKey", "password", "privateKey", "passphrase"] as const;

export const fileParameters: ParameterRules = {
  builtIn: { CreateEmptyTables },
  credentials: (spec) => CREDENTIAL_KEYS.flatMap((key) => parametersIn(valueAt(spec, ["location", key]))),
};

/** Matching takes time that grows with the power of their number. */
const MAX_STARS = 5;
const MAX_GROUPS = 8;
const MAX_RANGE = 10_000;

/** Such as `{01..12}`. */
export const NUMBER_RANGE = /\{(\d{1,15})\.\.(\d{1,15})\}/g;

export function globProblem(glob: string): string | undefined {
  if (/^[/\\]|^[a-z]:[/\\]|(?:^|[/\\{,])\.\.(?:$|[/\\},])/i.test(glob)) return "a glob cannot leave its location";
  if ((glob.match(/\*+/g)?.length ?? 0) > MAX_STARS) return `a glob has at most ${MAX_STARS} wildcards`;
  if ((glob.replace(/\{\{ *parameters\./g, "").match(/\{/g)?.length ?? 0) > MAX_GROUPS)
    return `a glob has at most ${MAX_GROUPS} groups in braces`;
  const isLong = ([, from, to]: RegExpExecArray): boolean => Math.abs(Number(to) - Number(from)) >= MAX_RANGE;
  return [...glob.matchAll(NUMBER_RANGE)].some(isLong) ? `a range in a glob has at most ${MAX_RANGE} numbers` : undefined;
}
