import { messageOf, PenstockError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { childOf } from "../../core/paths.ts";

export type Part = Record<string, unknown>;

export const MAX_DOCUMENT_BYTES = 128 * 1024 * 1024;
const MAX_HOPS = 50;
const YAML = { levels: 256, marks: 6_000_000 };

export const partOf = (value: unknown): Part => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const wordOf = (value: unknown): string => (typeof value === "string" ? value : "");

function unreadable(why: string): PenstockError {
  return new PenstockError("invalid_argument", `That is not a Swagger 2 or OpenAPI 3 document: ${why}.`);
}

function watch(levels: number, marks: number): void {
  if (levels > YAML.levels) throw new Error(`it is nested more than ${YAML.levels} levels deep`);
  if (marks > YAML.marks)
    throw new Error(`as YAML it may have at most ${YAML.marks} keys, values and marks between them. Convert it to JSON`);
}

async function parsedYaml(text: string): Promise<unknown> {
  const { yamlDocuments } = await import("../../manifest/text/yaml-documents.ts");
  const [document] = yamlDocuments(text, { merge: true, uniqueKeys: false, logLevel: "error" }, watch);
  const [fault] = document?.errors ?? [];
  if (fault) throw new Error(`${fault.message} at line ${text.slice(0, fault.pos[0]).split("\n").length}`);
  // An alias stays a shared value, and nothing here copies one out, so there may be any number.
  return document?.toJS({ maxAliasCount: -1 });
}

async function parsed(text: string): Promise<unknown> {
  try {
    if (/^\s*\{\s*"/.test(text)) return JSON.parse(text);
    return await parsedYaml(text);
  } catch (error) {
    throw unreadable(messageOf(error).split("\n")[0]?.replace(/:$/, "") ?? "");
  }
}

function keyOf(segment: string): string {
  const text = new URLSearchParams(`=${segment.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
  return text.replaceAll("~1", "/").replaceAll("~0", "~");
}

/** A document of either version. Any part of it may be missing or of the wrong type. */
export class ApiDocument {
  readonly root: Part;
  /** References that lead to another file, or to nothing. */
  readonly broken = new Set<string>();
  readonly #targets = new Map<string, unknown>();

  constructor(root: Part) {
    this.root = root;
  }

  #target(reference: string): unknown {
    if (!this.#targets.has(reference)) {
      const keys = reference.startsWith("#/") ? reference.slice(2).split("/").map(keyOf) : undefined;
      this.#targets.set(reference, keys?.reduce<unknown>(childOf, this.root));
    }
    const target = this.#targets.get(reference);
    if (target === undefined) this.broken.add(reference);
    return target;
  }

  /** What a value refers to, or the value itself. */
  resolved(value: unknown): Part {
    let part = partOf(value);
    for (let hops = 0; typeof part.$ref === "string"; hops++) part = hops < MAX_HOPS ? partOf(this.#target(part.$ref)) : {};
    return part;
  }
}

export async function readDocument(text: string): Promise<ApiDocument> {
  const root = await parsed(text.replace(/^\uFEFF/, ""));
  if (!isObject(root) || !/^[23]/.test(String(root.openapi ?? root.swagger))) {
    throw unreadable("it has neither the key openapi nor the key swagger, with one of those versions");
  }
  return new ApiDocument(root);
}
