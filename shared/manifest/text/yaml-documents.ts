import { Composer, CST, type Document, type ErrorCode, Lexer, Parser } from "yaml";

/** The parser takes hundreds of bytes for each mark of a text, so one that must be over a limit is stopped while it is read. */
export type Watch = (levels: number, marks: number) => void;

/** The start of a value, or a mark between two. No value needs more than four of these. */
const MARK = /^(?:[-?:,]$|[[{"'*&!%])/;

function* tokensOf(text: string, watch: Watch): Generator<CST.Token> {
  const parser = new Parser();
  let marks = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    if (lexeme === CST.SCALAR || MARK.test(lexeme)) marks++;
    // The stack also holds the document, and the scalar that is being read.
    watch(parser.stack.length - 2, marks);
  }
  yield* parser.end();
}

/** Keeps one fault of each kind. A million of them, each with a stack trace, would take seconds and exhaust the heap. */
export function yamlDocuments(
  text: string,
  options: ConstructorParameters<typeof Composer>[0],
  watch: Watch,
): Iterable<Document.Parsed> {
  const composer = new Composer(options);
  const keep = Reflect.get(composer, "onError");
  const seen = new Set<unknown>();
  Reflect.set(composer, "onError", (source: unknown, code: ErrorCode, message: string, isWarning?: boolean) => {
    if (seen.size < seen.add(`${code} ${isWarning}`).size) keep(source, code, message, isWarning);
  });
  return composer.compose(tokensOf(text, watch));
}
