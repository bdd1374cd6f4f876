import Papa from "papaparse";

export interface Dialect {
  readonly delimiter: string;
  /** With LF, a line may end in CRLF too. */
  readonly newline: "\n" | "\r";
}

const CR = 13;

type Fault = "unclosedQuote" | "strayQuote";

/** `start` and `end` are the row's place in the text, with its line break. The array of cells may be used again. */
type RowVisitor = (cells: string[], start: number, end: number, fault: Fault | undefined) => void;

export const isBlankRow = (cells: readonly string[]): boolean => cells.every((cell) => cell.trim() === "");

/** Visits each row and gives where the last one ends. Unless `isEnd`, a last row with no line break is left for later. */
export function parseRows(text: string, dialect: Dialect, isEnd: boolean, visit: RowVisitor): number {
  const isPlain = !isEnd && /^[,;\t|]$/.test(dialect.delimiter) && !text.includes('"');
  return isPlain ? splitRows(text, dialect, visit) : parseAnyRows(text, dialect, isEnd, visit);
}

/** For text with no quotes. It makes nothing but the cells. */
function splitRows(text: string, { delimiter, newline }: Dialect, visit: RowVisitor): number {
  const cells: string[] = [];
  let start = 0;
  let next = text.indexOf(delimiter);
  for (let end = text.indexOf(newline); end >= 0; end = text.indexOf(newline, start)) {
    let count = 0;
    let at = start;
    for (; next >= 0 && next < end; next = text.indexOf(delimiter, at)) {
      cells[count++] = text.slice(at, next);
      at = next + 1;
    }
    cells[count++] = text.slice(at, end > at && text.charCodeAt(end - 1) === CR ? end - 1 : end);
    if (cells.length > count) cells.length = count;
    visit(cells, start, end + 1, undefined);
    start = end + 1;
  }
  return start;
}

export function parseAnyRows(text: string, { delimiter, newline }: Dialect, isEnd: boolean, visitor: RowVisitor): number {
  let start = 0;
  let visit: RowVisitor | undefined = visitor;
  const parser = new Papa.Parser({
    delimiter,
    newline,
    fastMode: false,
    step({ data, errors, meta: { cursor: end } }: Papa.ParseStepResult<string[][]>): void {
      const cells = data[0] as string[];
      const last = cells[cells.length - 1] as string;
      if (last.endsWith("\r") && newline === "\n" && !endsQuoted(text, end)) cells[cells.length - 1] = last.slice(0, -1);
      visit?.(cells, start, end, errors.length > 0 ? faultOf(errors, text.slice(start, end - 1).includes(newline)) : undefined);
      start = end;
    },
  });
  parser.parse(text, 0, !isEnd);
  // V8 puts a parser's methods in the old generation, where they would keep all the visitor's records alive until a full collection.
  visit = undefined;
  return start;
}

/** A quote that is left open runs on to the next quoted cell, and takes the rows between with it. */
function faultOf(errors: readonly Papa.ParseError[], spansLines: boolean): Fault {
  return spansLines || errors.some(({ code }) => code === "MissingQuotes") ? "unclosedQuote" : "strayQuote";
}

/** Whether a CR at the end of a row's last cell was inside its quotes. */
function endsQuoted(text: string, end: number): boolean {
  return text.endsWith('\r"', end) || text.endsWith('\r"\n', end) || text.endsWith('\r"\r\n', end);
}
