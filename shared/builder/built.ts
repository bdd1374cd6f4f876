import { Document, isMap, isScalar, isSeq, visit } from "yaml";
import { EXACT_YAML } from "../core/exact-yaml.ts";
import type { ParameterSpec } from "../manifest/parameters.ts";

/** `found` says how something was established, and `open` what was not. */
export interface Note {
  readonly kind: "found" | "open";
  readonly node?: string;
  readonly text: string;
}

export interface Built {
  readonly name: string;
  /** YAML, with the notes as comments. */
  readonly manifest: string;
  readonly notes: readonly Note[];
  /** The parameters that hold credentials. */
  readonly secrets: readonly string[];
}

/** Part of a manifest, as it is written. */
export type Written = Record<string, unknown>;

export interface WrittenManifest extends Written {
  readonly name: string;
  readonly parameters: Readonly<Record<string, ParameterSpec>>;
  readonly nodes: Readonly<Record<string, Written>>;
}

/** Collections this small are written on one line. */
const INLINE_CHARACTERS = 100;
const ALWAYS_BLOCKS = new Set<unknown>(["nodes", "fields", "parameters"]);

export function secretParameter(description: string): ParameterSpec {
  return { requiredType: "string", isRequired: true, description, attributes: ["SECRET"] };
}

export function parameterTemplate(name: string): string {
  return `{{ parameters.${name} }}`;
}

/** Text that a template gives back as it is. */
export function literal(text: string): string {
  return text.replaceAll("{{", '{{ "{{" }}');
}

/** A source's words on one line, with nothing that a terminal or a YAML parser would act on. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{C}]+/gu, " ").trim();
}

function comment(notes: readonly Note[] = []): string | undefined {
  return notes.map(({ kind, text }) => ` ${kind === "open" ? "CHECK: " : ""}${text}`).join("\n") || undefined;
}

function manifestText(manifest: WrittenManifest, notes: readonly Note[]): string {
  const document = new Document({ version: "1.0", ...manifest }, EXACT_YAML);
  const byNode = new Map<unknown, Note[]>();
  for (const note of notes) byNode.set(note.node, [...(byNode.get(note.node) ?? []), note]);
  document.commentBefore = comment(byNode.get(undefined)) ?? null;
  const nodes = document.get("nodes");
  visit(document, {
    Pair(_, { key, value }, ancestors) {
      if (!isScalar(key) || !(isMap(value) || isSeq(value))) return undefined;
      const isNode = ancestors.at(-1) === nodes;
      if (isNode) key.commentBefore = comment(byNode.get(key.value));
      if (isNode || ALWAYS_BLOCKS.has(key.value) || JSON.stringify(value).length > INLINE_CHARACTERS) return undefined;
      value.flow = true;
      return visit.SKIP;
    },
  });
  return document.toString({ lineWidth: 0, blockQuote: false });
}

export function builtFrom(manifest: WrittenManifest, given: readonly Note[]): Built {
  const notes = given.map((note) => ({ ...note, text: oneLine(note.text) }));
  const secrets = Object.entries(manifest.parameters).filter(([, { attributes }]) => attributes?.includes("SECRET"));
  return { name: manifest.name, manifest: manifestText(manifest, notes), notes, secrets: secrets.map(([name]) => name) };
}
