// DuckDB's memory limit does not count a value while a function builds it, and `range(2000000000)` would take 16 GB.
import type { Session } from "../session.ts";

const LISTS = { most: 1_000_000, unit: "items" };
const TEXTS = { most: 10_000_000, unit: "characters" };

/** Gives SQL for `argument` that fails if `size` is too large. A check around the call would not do: DuckDB works constants out first. */
type Check = (size: string, argument: string) => string;

/** A function's forms: for each list of parameters, the arguments that are passed on. `calls` are the query's own. */
type Forms = (check: Check, calls: readonly Call[]) => Record<string, string>;

/** A function's node in DuckDB's tree of a query. */
export interface Call {
  readonly function_name: string;
  readonly arguments?: readonly { readonly expression: { readonly literal?: { readonly kind: string } } }[];
}

/** A number, a time or an interval, as a number. It goes through text, as a macro with typed parameters takes no aggregate. */
const amount = (name: string): string =>
  `coalesce(TRY_CAST(${name}::TEXT AS DOUBLE), epoch(TRY_CAST(${name}::TEXT AS TIMESTAMPTZ)), epoch(TRY_CAST(${name}::TEXT AS INTERVAL)))`;

const series: Forms = (check, calls) => {
  const steps = `(${amount("b")} - ${amount("a")}) / nullif(${amount("step")}, 0)`;
  // A literal such as '1 day' would lose its type in a check, so the check goes around another argument.
  const isTyped = (at: number): boolean => calls.every((call) => call.arguments?.[at]?.expression.literal?.kind !== "STRING");
  const checked = [2, 1, 0].find(isTyped);
  return {
    a: check("a::DOUBLE", "a"),
    "a, b": `a, ${check("b::DOUBLE - a::DOUBLE", "b")}`,
    "a, b, step": ["a", "b", "step"].map((name, at) => (at === checked ? check(steps, name) : name)).join(),
  };
};
const padding: Forms = (check) => ({ "a, size, b": `a, ${check("size", "size")}, b` });
const resizing: Forms = (check, calls) => ({ "a, size": `a, ${check("size", "size")}`, ...padding(check, calls) });
const repeating: Forms = (check) => ({ "a, times": `a, ${check("length(a::VARCHAR) * times::DOUBLE", "times")}` });

const MAKERS = [
  { name: "range", forms: series, ...LISTS },
  { name: "generate_series", forms: series, ...LISTS },
  { name: "list_resize", forms: resizing, ...LISTS },
  { name: "array_resize", forms: resizing, ...LISTS },
  { name: "repeat", forms: repeating, ...TEXTS },
  { name: "lpad", forms: padding, ...TEXTS },
  { name: "rpad", forms: padding, ...TEXTS },
];

/** Each of these functions that makes a value as large as it is told to gives way to a macro that checks the size. Table functions stay. */
export async function boundSizes(session: Session, all: readonly Call[]): Promise<void> {
  for (const { name, forms, most, unit } of MAKERS) {
    const calls = all.filter((call) => call.function_name.toLowerCase() === name);
    if (calls.length === 0) continue;
    const refusal = `error('${name}() would make a value that is over the limit of ${most} ${unit}.')`;
    const checked = forms((size, argument) => `CASE WHEN ${size} > ${most} THEN ${refusal} ELSE ${argument} END`, calls);
    const bodies = Object.entries(checked).map(([parameters, passed]) => `(${parameters}) AS system.main.${name}(${passed})`);
    await session.run(`CREATE TEMP MACRO ${name} ${bodies.join()}`);
  }
}
