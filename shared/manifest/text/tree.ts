import { ExactNumber, numberFrom } from "../../core/exact.ts";
import { type Path, type Position, UnreadableError } from "../diagnostics.ts";

export const MAX_TEXT_BYTES = 2 * 1024 * 1024;
export const MAX_DEPTH = 64;
/** In one file, with each YAML alias counted as all that it stands for. */
export const MAX_VALUES = 200_000;
export const MAX_EXPANDED_CHARACTERS = 4 * MAX_TEXT_BYTES;

/** A value as it stands in a file. An alias shares the children of its anchor. */
export interface Tree {
  /** Where its key starts or, if it has none, where it starts. */
  readonly offset: number;
  /** A number or a YAML boolean, as written. */
  readonly spelling?: string;
  readonly scalar?: unknown;
  readonly items?: Tree[];
  readonly entries?: Map<string, Tree>;
  /** Entries whose key had been given before. */
  readonly repeats?: [string, Tree][];
  /** YAML read an unquoted `{{ … }}` as a map. */
  readonly isBareTemplate?: boolean;
}

export interface ParsedDocument {
  readonly tree: Tree;
  readonly text: string;
}

export function setEntry({ entries, repeats }: Tree, key: string, child: Tree): void {
  if (entries?.has(key)) repeats?.push([key, child]);
  else entries?.set(key, child);
}

export function childAt(tree: Tree, key: string | number): Tree | undefined {
  return tree.entries?.get(String(key)) ?? tree.items?.[Number(key)];
}

/** Turns offsets in a text into lines and columns. */
export function positionsIn(text: string): (offset: number) => Position {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}

export function tooDeep(): UnreadableError {
  return new UnreadableError(`The document is nested more than ${MAX_DEPTH} levels deep.`);
}

export function tooMany(): UnreadableError {
  const limits = `${MAX_VALUES} values or ${MAX_EXPANDED_CHARACTERS} characters`;
  return new UnreadableError(`With its aliases expanded, the file holds more than ${limits}.`);
}

const JSON_BODIES = new Set<unknown>(["body", "variables", "claims"]);
const TEXT_HOLDERS = new Set<unknown>([
  "queryParameters",
  "headers",
  "tokenParameters",
  "authorizeParameters",
  "parameters",
  "enum",
  "values",
]);

/**
 * A number that a double would change stays as it was written: as text, or in a JSON body as a template of that one number.
 * So does one that would only be respelled (`2.10`), where it is sent as text.
 */
export function numberAt(path: Path, value: number, spelling: string): number | string {
  const exact = numberFrom(spelling);
  if (!(exact instanceof ExactNumber)) return exact === undefined ? spelling : value;
  if (path.some((key) => JSON_BODIES.has(key))) return exact.plain ?? `{{ ${spelling} }}`;
  const isText = path.at(-1) === "default" || TEXT_HOLDERS.has(path.at(-2));
  return isText ? spelling : (exact.plain ?? spelling);
}
