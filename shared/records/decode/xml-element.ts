import { setKey } from "../../core/paths.ts";

export const SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance";

/** What has been read of an element. */
export interface Element {
  /** Its attributes, under `@name`, and its children. */
  fields: Record<string, unknown> | undefined;
  text: string;
  isNil: boolean;
}

/** The name of an element or an attribute. */
export interface Name {
  readonly written: string;
  readonly prefix: string;
  readonly key: string;
  readonly attributeKey: string;
}

export const emptyElement = (): Element => ({ fields: undefined, text: "", isNil: false });

/** A string that has been a key is quick to use as one again. */
const asKey = (text: string): string => Object.keys({ [text]: true })[0] as string;

export function nameOf(written: string): Name {
  const colon = written.indexOf(":");
  const key = asKey(written.slice(colon + 1));
  return { written, prefix: written.slice(0, Math.max(0, colon)), key, attributeKey: asKey(`@${key}`) };
}

/** A name that comes again makes an array. */
export function addChild(parent: Element, key: string, value: unknown): void {
  parent.fields ??= {};
  const earlier = Object.hasOwn(parent.fields, key) ? parent.fields[key] : undefined;
  if (Array.isArray(earlier)) earlier.push(value);
  else setKey(parent.fields, key, earlier === undefined ? value : [earlier, value]);
}

/** `schemaPrefixes` are those that stand for `SCHEMA_INSTANCE`. */
export function addAttribute(element: Element, name: Name, value: string, schemaPrefixes: ReadonlySet<string>): void {
  if (schemaPrefixes.has(name.prefix)) element.isNil ||= name.key === "nil" && (value === "true" || value === "1");
  else if (name.written !== "xmlns" && name.prefix !== "xmlns") addChild(element, name.attributeKey, value);
}

export function contentOf({ fields, text, isNil }: Element): unknown {
  if (isNil) return null;
  if (!fields) return text;
  if (text !== "" && text.trim() !== "") fields["#text"] = text;
  return fields;
}
