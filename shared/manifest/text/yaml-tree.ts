import { type ErrorCode, isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from "yaml";
import { UnreadableError } from "../diagnostics.ts";
import { MAX_DEPTH, MAX_VALUES, type ParsedDocument, positionsIn, setEntry, type Tree, tooDeep, tooMany } from "./tree.ts";
import { yamlDocuments } from "./yaml-documents.ts";

const QUOTE_IT = "If this is text, put it in quotes.";

/** The parser's own messages quote the text at fault, which may be a credential. */
const SYNTAX_MESSAGES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "A backslash in double quotes starts no known escape. Write two, or use single quotes.",
  BAD_INDENT: "This is not indented as its neighbours are, or a bracket above it is not closed.",
  BAD_SCALAR_START: `A value cannot start with this character. ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `A line holds two keys, or the next is indented too far. ${QUOTE_IT}`,
  BLOCK_IN_FLOW: `A comma or a closing bracket is missing. ${QUOTE_IT}`,
  MISSING_CHAR: "A colon, a comma, a closing quote or a closing bracket is missing.",
  MULTILINE_IMPLICIT_KEY: "A key has no colon and space after it.",
  RESOURCE_EXHAUSTION: tooDeep().message,
  TAB_AS_INDENT: "A tab is used to indent. YAML needs spaces.",
  TAG_RESOLVE_FAILED: `A value that starts with ! is a YAML tag, and documents have none. ${QUOTE_IT}`,
  UNEXPECTED_TOKEN: 'This cannot stand here. A value that starts with {{ needs quotes: "{{ … }}".',
};

const NO_SUCH_COMMENT = "JSON has no comments, and YAML's start with #.";

/** What pasting leaves in a line, and the parser does not name. */
const PASTED: readonly [RegExp, string][] = [
  [/^\s*```/, "This is a Markdown fence. Remove it, and the one that closes it."],
  [/(?:^|\s)\/[/*]/, NO_SUCH_COMMENT],
  [/\u00a0/, "This line holds a no-break space. Type a plain one."],
  [/[“”]/, "This line holds typographic quotes. Type plain ones."],
];

class Builder {
  readonly #anchors = new Map<string, Tree>();
  readonly #fail: (message: string, offset: number) => UnreadableError;
  #merged = 0;

  constructor(fail: (message: string, offset: number) => UnreadableError) {
    this.#fail = fail;
  }

  tree(node: ParsedNode | null, offset: number, depth: number): Tree {
    if (depth > MAX_DEPTH) throw tooDeep();
    if (isAlias(node)) {
      const anchored = this.#anchors.get(node.source);
      if (!anchored) throw this.#fail(`This alias names no anchor that ends above it. ${QUOTE_IT}`, node.range[0]);
      return { ...anchored, offset };
    }
    const tree = this.#unaliased(node, offset, depth);
    if (node?.anchor) this.#anchors.set(node.anchor, tree);
    return tree;
  }

  #unaliased(node: ParsedNode | null, offset: number, depth: number): Tree {
    if (isMap(node)) return this.#map(node, offset, depth);
    if (isSeq(node)) return { offset, items: node.items.map((item) => this.tree(item, item.range[0], depth + 1)) };
    if (!isScalar(node)) return { offset, scalar: null };
    if (node.anchor && node.source === "") throw this.#fail(`A value that starts with & is a YAML anchor. ${QUOTE_IT}`, offset);
    return typeof node.value === "number" || typeof node.value === "boolean"
      ? { offset, scalar: node.value, spelling: node.source }
      : { offset, scalar: node.value };
  }

  #map(node: YAMLMap.Parsed, offset: number, depth: number): Tree {
    if (node.flow && isMap(node.items[0]?.key)) return { offset, scalar: "", isBareTemplate: true };
    const entries = new Map<string, Tree>();
    const tree: Tree = { offset, entries, repeats: [] };
    const merges: Tree[] = [];
    for (const { key, value } of node.items) {
      if (!isScalar(key)) throw this.#fail("A key must be plain text.", key?.range[0] ?? offset);
      if (key.type === "PLAIN" && /^\/[/*]/.test(key.source)) throw this.#fail(NO_SUCH_COMMENT, key.range[0]);
      const child = this.tree(value, key.range[0], depth + 1);
      if (key.source === "<<" && key.type === "PLAIN") merges.push(...(child.items ?? [child]));
      else setEntry(tree, key.source, child);
    }
    for (const merge of merges) {
      if (!merge.entries) throw this.#fail("<< takes a map, or a list of maps.", merge.offset);
      this.#merged += merge.entries.size;
      if (this.#merged > MAX_VALUES) throw this.#fail(`Merge keys copy more than ${MAX_VALUES} values.`, merge.offset);
      for (const [key, child] of merge.entries) if (!entries.has(key)) entries.set(key, child);
    }
    return tree;
  }
}

function watch(levels: number, marks: number): void {
  if (levels > MAX_DEPTH) throw tooDeep();
  if (marks > 4 * MAX_VALUES) throw tooMany();
}

export function yamlTrees(text: string): ParsedDocument[] {
  const fail = (message: string, offset: number): UnreadableError => new UnreadableError(message, positionsIn(text)(offset));
  const parsed = yamlDocuments(text, { schema: "core", resolveKnownTags: false, uniqueKeys: false }, watch);
  const documents = Array.from(parsed, ({ contents, errors, warnings, range }) => {
    const fault = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (fault) {
      const line = text.split("\n")[positionsIn(text)(fault.pos[0]).line - 1] ?? "";
      const [, cause] = PASTED.find(([pattern]) => pattern.test(line)) ?? [];
      throw fail(cause ?? SYNTAX_MESSAGES[fault.code] ?? "This is not valid JSON or YAML.", fault.pos[0]);
    }
    return { tree: new Builder(fail).tree(contents, contents?.range[0] ?? range[0], 0), end: range[2] };
  });
  return documents.map(({ tree, end }, index) => ({
    tree,
    text: text
      .slice(documents[index - 1]?.end ?? 0, index === documents.length - 1 ? undefined : end)
      .replace(/^---[ \t]*\n/, ""),
  }));
}
