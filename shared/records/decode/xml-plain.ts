import {
  addAttribute,
  addChild,
  contentOf,
  type Element,
  emptyElement,
  type Name,
  nameOf,
  SCHEMA_INSTANCE,
} from "./xml-element.ts";

/** What XML 1.0 or 1.1 forbids, or takes for a line break. */
const UNUSUAL = "\\0-\\x08\\x0b\\x0c\\x0e-\\x1f\\x7f-\\x9f\\u2028\\ufffe\\uffff";
const LETTER = ":A-Z_a-z\\xc0-\\xd6\\xd8-\\xf6\\xf8-\\u02ff\\u037f-\\u1fff\\u3001-\\ud7ff";
const SPACE = "(?:[ \\t\\n]|\\r\\n)";
/** Matches text that is valid, and means just what it says. */
export const AS_WRITTEN = `[^<>&\\r${UNUSUAL}]*`;

const NAME = new RegExp(`[${LETTER}][-.\\d${LETTER}]{0,200}`, "y");
const BEFORE_ATTRIBUTE = new RegExp(`${SPACE}{1,200}`, "y");
const ATTRIBUTE_AS_WRITTEN = new RegExp(`="[^"<&\\t\\n\\r${UNUSUAL}]*"|='[^'<&\\t\\n\\r${UNUSUAL}]*'`, "y");
const ATTRIBUTE = /="[^"<]*"|='[^'<]*'/y;
const TEXT_AS_WRITTEN = new RegExp(`${AS_WRITTEN}(?=<)`, "y");
const NOT_PLAIN = new RegExp(`[${UNUSUAL}]|\\r(?!\\n)|]]>`);
const REFERENCE = /&(?:(amp|lt|gt|quot|apos);|#(\d{1,7}|x[\da-fA-F]{1,6});)?/g;
const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const CDATA = "<![CDATA[";
const MOST_NAMES = 10_000;
const [BLANK, BANG, SLASH, LESS, EQUALS, GREATER] = [32, 33, 47, 60, 61, 62];

interface Known {
  readonly name: Name;
  readonly closing: string;
  /** The name that came next, when this one last came. */
  next: Known | undefined;
  /** Matches the whole of such an element with nothing but text as it is written. It is made once the name has come twice. */
  leaf: RegExp | undefined;
  hasOpened: boolean;
  /** The number of the last tag with an attribute of this name. */
  tag: number;
}

function isCharacter(code: number): boolean {
  if (code < 0x20) return code === 9 || code === 10 || code === 13;
  return code < 0xd800 || (code >= 0xe000 && code <= 0xfffd) || (code >= 0x10000 && code <= 0x10ffff);
}

function withBreaks(text: string): string | undefined {
  return NOT_PLAIN.test(text) ? undefined : text.replaceAll("\r\n", "\n");
}

function withReferences(text: string | undefined): string | undefined {
  if (!text?.includes("&")) return text;
  let isValid = true;
  const resolved = text.replace(REFERENCE, (_, entity?: string, digits?: string) => {
    if (entity) return ENTITIES[entity] as string;
    const code = Number(`0${digits}`);
    isValid &&= isCharacter(code);
    return isValid ? String.fromCodePoint(code) : "";
  });
  return isValid ? resolved : undefined;
}

/**
 * Reads elements in the forms that nearly all records have, several times as fast as the parser does. It judges nothing: at any
 * other form, at a fault and at the end of the text it gives `undefined`, and the element is left to the parser.
 */
export class PlainXml {
  /** Where reading goes on. After `undefined` it means nothing. */
  at = 0;
  private source = "";
  private readonly schemaPrefixes: ReadonlySet<string>;
  private readonly known = new Map<string, Known>();
  private previous: Known | undefined;
  private tags = 0;
  /** Of the element that was read last. */
  key = "";

  constructor(schemaPrefixes: ReadonlySet<string>) {
    this.schemaPrefixes = schemaPrefixes;
  }

  enter(source: string, at: number): void {
    this.source = source;
    this.at = at;
  }

  /** The text up to the next `<`. */
  text(): string | undefined {
    const { source, at } = this;
    if (at < source.length && source.charCodeAt(at) === LESS) return "";
    if (this.pass(TEXT_AS_WRITTEN)) return source.slice(at, this.at);
    this.at = source.indexOf("<", at);
    return this.at < 0 ? undefined : withReferences(withBreaks(source.slice(at, this.at)));
  }

  /** The value of the element whose `<` is next, if it is nested no more than `levels` deep. */
  element(levels: number): unknown {
    if (levels === 0) return undefined;
    const { at } = this;
    const expected = this.previous?.next;
    if (expected?.leaf && this.pass(expected.leaf)) {
      const { length } = expected.closing;
      this.previous = expected;
      this.key = expected.name.key;
      return this.source.slice(at + length - 1, this.at - length);
    }
    this.at++;
    const known = this.name();
    if (!known) return undefined;
    if (known.hasOpened)
      known.leaf ??= new RegExp(`<${known.name.written}>${AS_WRITTEN}${known.closing}`.replaceAll(".", "\\."), "y");
    known.hasOpened = true;
    this.tags++;
    const element = emptyElement();
    const isWhole =
      this.attributes(element) && (this.codeAt(this.at) === SLASH ? this.passText("/>") : this.content(element, known, levels));
    this.key = known.name.key;
    return isWhole ? contentOf(element) : undefined;
  }

  private pass(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.source)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  private passText(text: string): boolean {
    if (!this.source.startsWith(text, this.at)) return false;
    this.at += text.length;
    return true;
  }

  /** Reading past the end would make V8 give up its quick code. */
  private codeAt(at: number): number {
    return at < this.source.length ? this.source.charCodeAt(at) : 0;
  }

  private name(): Known | undefined {
    const { previous } = this;
    const known = previous?.next && this.passName(previous.next.name.written) ? previous.next : this.anyName();
    if (previous) previous.next = known;
    this.previous = known;
    return known;
  }

  private passName(written: string): boolean {
    const after = this.codeAt(this.at + written.length);
    return (after === GREATER || after === EQUALS || after === BLANK) && this.passText(written);
  }

  private anyName(): Known | undefined {
    const { at } = this;
    if (!this.pass(NAME)) return undefined;
    const written = this.source.slice(at, this.at);
    let known = this.known.get(written);
    if (!known && this.known.size < MOST_NAMES) {
      known = { name: nameOf(written), closing: `</${written}>`, next: undefined, leaf: undefined, hasOpened: false, tag: 0 };
      this.known.set(written, known);
    }
    return known;
  }

  private attributes(element: Element): boolean {
    while (this.codeAt(this.at) !== GREATER && this.pass(BEFORE_ATTRIBUTE)) {
      const code = this.codeAt(this.at);
      if (code === GREATER || code === SLASH) break;
      const known = this.name();
      const value = this.attributeValue();
      if (!known || value === undefined || known.tag === this.tags) return false;
      if (value === SCHEMA_INSTANCE && !this.schemaPrefixes.has(known.name.key)) return false;
      known.tag = this.tags;
      addAttribute(element, known.name, value, this.schemaPrefixes);
    }
    return true;
  }

  private attributeValue(): string | undefined {
    const { source, at } = this;
    if (this.pass(ATTRIBUTE_AS_WRITTEN)) return source.slice(at + 2, this.at - 1);
    if (!this.pass(ATTRIBUTE)) return undefined;
    return withReferences(withBreaks(source.slice(at + 2, this.at - 1))?.replace(/[\t\n]/g, " "));
  }

  private content(element: Element, { closing }: Known, levels: number): boolean {
    if (this.codeAt(this.at++) !== GREATER) return false;
    for (let text = this.text(); text !== undefined; ) {
      element.text += text;
      if (this.codeAt(this.at) !== LESS) text = this.text();
      else if (this.codeAt(this.at + 1) === SLASH) return this.passText(closing);
      else if (this.codeAt(this.at + 1) === BANG) text = this.cdata();
      else {
        const value = this.element(levels - 1);
        if (value === undefined) return false;
        addChild(element, this.key, value);
        text = "";
      }
    }
    return false;
  }

  private cdata(): string | undefined {
    const start = this.at + CDATA.length;
    const end = this.passText(CDATA) ? this.source.indexOf("]]>", start) : -1;
    this.at = end + 3;
    return end < 0 ? undefined : withBreaks(this.source.slice(start, end));
  }
}
