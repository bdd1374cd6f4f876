import { SaxesParser } from "saxes";
import { messageOf, PenstockError } from "../../../core/errors.ts";
import type { Zip } from "../../../records/decode/archive.ts";
import { checkRecordSize } from "../../../records/decode/decoded.ts";
import { textChunks, UTF_8 } from "../../../records/decode/text.ts";
import { AS_WRITTEN } from "../../../records/decode/xml-plain.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Children of `parent` that have their usual form are read by a pattern, far more quickly than by the parser. */
interface Shortcut {
  readonly parent: string;
  /** How such an element starts. */
  readonly start: string;
  /** Sticky. It matches a whole element, and only one that is well formed. */
  readonly pattern: RegExp;
  take(parts: RegExpExecArray): void;
}

export interface Visitor {
  open?(tag: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(tag: string): void;
  readonly shortcut?: Shortcut;
}

/** For a shortcut's pattern: a `t` element, with its text as a group. */
export const PLAIN_TEXT = `<t(?: xml:space="preserve")?>(${AS_WRITTEN})</t>`;

/** A row or a shared text, which is held whole. */
const isItem = (tag: string): boolean => tag === "row" || tag === "si";

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** Gives where the last element that it took ends. */
function takeAll({ pattern, take }: Shortcut, text: string, from: number): number {
  let at = from;
  pattern.lastIndex = from;
  for (let parts = pattern.exec(text); parts; parts = pattern.exec(text)) {
    at = pattern.lastIndex;
    take(parts);
  }
  return at;
}

/** Yields after each piece of the part, so that the caller can take what its visitor has gathered. */
export async function* walkPart(zip: Zip, part: string, visitor: Visitor): AsyncGenerator<void> {
  const file = zip.files.find(({ name }) => name.toLowerCase() === part.toLowerCase());
  const damaged = (why: string): Error => new PenstockError("source_failed", `It is damaged, or is not an xlsx file (${why}).`);
  if (!file) throw damaged(`it has no ${part}`);
  const parser = new SaxesParser({ position: false });
  const { shortcut } = visitor;
  const afterTag = `>${shortcut?.start}`;
  const open: string[] = [];
  let held = 0;
  let isInItem = false;
  /** How many characters the parser has been given, and how many it had read when the last tag ended. */
  let parsed = 0;
  let tagEnd = 0;
  const onText = (text: string): void => visitor.text?.(text);
  parser.on("opentag", ({ name, attributes }) => {
    const tag = localName(name);
    isInItem ||= isItem(tag);
    tagEnd = parser.position;
    open.push(tag);
    visitor.open?.(tag, attributes as Attributes);
  });
  parser.on("closetag", () => {
    const tag = open.pop() as string;
    isInItem &&= !isItem(tag);
    tagEnd = parser.position;
    if (!isInItem) held = 0;
    visitor.close?.(tag);
  });
  parser.on("text", onText);
  parser.on("cdata", onText);
  parser.on("error", (error) => {
    throw damaged(`${part}: ${messageOf(error)}`);
  });

  function write(text: string): void {
    for (let at = 0; at < text.length; ) {
      const end = (shortcut ? text.indexOf(afterTag, at) + 1 : 0) || text.length;
      parser.write(text.slice(at, end));
      parsed += end - at;
      at = shortcut && tagEnd === parsed && open.at(-1) === shortcut.parent ? takeAll(shortcut, text, end) : end;
      if (at > end && !isInItem) held = 0;
    }
  }

  for await (const chunk of textChunks(file, UTF_8, `Its ${part} is damaged, or it is not an xlsx file.`)) {
    held += chunk.length;
    write(chunk);
    checkRecordSize(held, `A row or a text in ${part}`);
    yield;
  }
  parser.close();
}
