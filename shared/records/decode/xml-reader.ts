import { SaxesParser } from "saxes";
import { PenstockError } from "../../core/errors.ts";
import { remembering } from "../remember.ts";
import { checkRecordSize, Undecodable } from "./decoded.ts";
import { countBreaks } from "./text.ts";
import { addAttribute, addChild, contentOf, type Element, emptyElement, nameOf, SCHEMA_INSTANCE } from "./xml-element.ts";
import { PlainXml } from "./xml-plain.ts";

const MAX_DEPTH = 256;

/** Builds a document from XML that arrives in pieces, and sets aside each element at a path. */
export class XmlReader {
  private readonly parser = new SaxesParser({ xmlns: false as const });
  private readonly root = emptyElement();
  private readonly open = [this.root];
  private readonly schemaPrefixes = new Set(["xsi"]);
  private readonly plain = new PlainXml(this.schemaPrefixes);
  private readonly nameOf = remembering(nameOf);
  private readonly path: readonly string[];
  private readonly keepsRecords: boolean;
  /** Finds the end of a tag that may be followed by a record. */
  private readonly beforeRecord: RegExp | undefined;
  private records: unknown[] = [];
  /** How many of the open elements are on the path. */
  private matched = 0;
  /** Characters that went into the document, or into the record that is open. */
  private held = 0;
  /** How many characters the parser has been given, and how many it had read when the last record ended. */
  private parsed = 0;
  private recordEnd = -1;
  /** Of the tag being read. Looking through none is slow. */
  private hasAttributes = false;
  isBlank = true;

  constructor(path: readonly string[], keepsRecords: boolean) {
    this.path = path;
    this.keepsRecords = keepsRecords;
    const name = path.at(-1)?.replace(/[^\p{L}\d]/gu, ".");
    this.beforeRecord = path.length > 1 ? new RegExp(`>(?=\\s*<(?:[-.\\w]+:)?${name}[\\s/>])`, "g") : undefined;
    const addText = (text: string): void => {
      this.innermost.text += text;
    };
    this.parser.on("text", addText);
    this.parser.on("cdata", addText);
    this.parser.on("attribute", () => {
      this.hasAttributes = true;
    });
    this.parser.on("opentag", ({ name, attributes }) => this.openElement(this.nameOf(name).key, attributes));
    this.parser.on("closetag", ({ name }) => this.closeElement(this.nameOf(name).key));
    this.parser.on("doctype", (doctype) => {
      if (/^\s*html/i.test(doctype)) throw new Undecodable("The body is an HTML page, not XML.");
      throw new PenstockError("source_failed", "The XML has a DTD (<!DOCTYPE>). DTDs and their entities are not read.");
    });
    this.parser.on("error", ({ message }) => {
      throw new Undecodable(`The body is cut short or is not XML (at ${message})`);
    });
  }

  get document(): unknown {
    return this.root.fields;
  }

  private get innermost(): Element {
    return this.open[this.open.length - 1] as Element;
  }

  /** Gives the records that the text completes. */
  write(text: string): unknown[] {
    const wanted = this.isBlank ? text.trimStart() : text;
    this.isBlank &&= wanted === "";
    for (let at = 0; at < wanted.length; ) {
      at = this.parseToRecord(wanted, at);
      if (this.beforeRecord && this.recordEnd === this.parsed) at = this.readPlain(wanted, at);
    }
    const { records } = this;
    this.records = [];
    this.held = records.length > 0 ? 0 : this.held + text.length;
    checkRecordSize(this.held, "The XML between two records", "Check recordPath.");
    return records;
  }

  end(): void {
    if (!this.isBlank) this.parser.close();
  }

  private parseToRecord(text: string, from: number): number {
    const { beforeRecord } = this;
    if (beforeRecord) beforeRecord.lastIndex = from;
    const end = beforeRecord?.test(text) ? beforeRecord.lastIndex : text.length;
    this.parsed += end - from;
    this.parser.write(text.slice(from, end));
    return end;
  }

  /** Just after a record the parser holds nothing, so the elements that follow can be read without its knowing. */
  private readPlain(text: string, from: number): number {
    const { plain, parser, path } = this;
    let end = from;
    for (plain.enter(text, from); ; end = plain.at) {
      const between = plain.text();
      const value = between === undefined ? undefined : plain.element(MAX_DEPTH - path.length + 1);
      if (value === undefined) break;
      this.innermost.text += between;
      this.place(plain.key, value, plain.key === path[path.length - 1]);
    }
    // For the place in an error. A column counts a surrogate pair once.
    const passed = text.slice(from, end);
    const lines = countBreaks(passed, "\n", 0, passed.length);
    const lastLine = lines > 0 ? passed.slice(passed.lastIndexOf("\n") + 1) : passed;
    parser.line += lines;
    parser.column = (lines > 0 ? 0 : parser.column) + lastLine.length - (lastLine.match(/[\udc00-\udfff]/g)?.length ?? 0);
    return end;
  }

  private openElement(key: string, attributes: Record<string, string>): void {
    const depth = this.open.length - 1;
    if (depth >= MAX_DEPTH)
      throw new PenstockError("resource_exhausted", `The XML is nested deeper than the limit of ${MAX_DEPTH}.`);
    if (this.matched === depth && this.path[depth] === key) this.matched++;
    this.open.push(emptyElement());
    if (this.hasAttributes) this.addAttributes(Object.entries(attributes));
  }

  private addAttributes(attributes: readonly [string, string][]): void {
    this.hasAttributes = false;
    for (const [name, value] of attributes) {
      if (value === SCHEMA_INSTANCE && name.startsWith("xmlns:")) this.schemaPrefixes.add(this.nameOf(name).key);
    }
    for (const [name, value] of attributes) addAttribute(this.innermost, this.nameOf(name), value, this.schemaPrefixes);
  }

  private closeElement(key: string): void {
    const value = contentOf(this.open.pop() as Element);
    const depth = this.open.length;
    const isRecord = this.path.length === 0 ? depth === 1 : depth === this.path.length && this.matched === depth;
    this.matched = Math.min(this.matched, depth - 1);
    if (isRecord) this.recordEnd = this.parser.position;
    this.place(key, value, isRecord);
  }

  private place(key: string, value: unknown, isRecord: boolean): void {
    const parent = this.innermost;
    const isEmpty = value === null || (typeof value === "string" && value.trim() === "");
    if (isRecord && !isEmpty) this.records.push(this.path.length === 0 ? { [key]: value } : value);
    if (!isRecord || isEmpty || this.keepsRecords) addChild(parent, key, value);
    else parent.text = "";
  }
}
