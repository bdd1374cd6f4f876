import { PenstockError } from "../../../core/errors.ts";
import { numberFrom } from "../../../core/exact.ts";
import { instantText, microsIn } from "../../../records/cast/calendar.ts";
import { AS_WRITTEN } from "../../../records/decode/xml-plain.ts";
import { type Sheet, unescaped, type Workbook } from "./workbook.ts";
import { PLAIN_TEXT, walkPart } from "./xlsx-part.ts";

export interface SheetRow {
  /** As the spreadsheet shows it. */
  readonly number: number;
  /** Text, numbers and booleans, with holes. Dates are ISO 8601 text. */
  readonly cells: unknown[];
}

const MAX_COLUMNS = 16_384;
const DAY_MS = 86_400_000;
const YEAR_10000_MS = Date.UTC(10_000, 0);
/** Days from each epoch to 1970. Excel counts a 29 February 1900, so the days before that are one off. */
const EPOCH = { from1900: 25_569, from1904: 24_107, leapDay: 60, last: 2_958_465 };

const STYLE = ' s="(\\d+)"';
const TYPE = ' t="(\\w+)"';
const CONTENT = `(<f>${AS_WRITTEN}</f>)?(?:<v>(${AS_WRITTEN})</v>|<is>${PLAIN_TEXT}</is>)`;
const PLAIN_CELL = new RegExp(`<c r="([A-Z]+)\\d+"(?:${STYLE}(?:${TYPE})?|${TYPE}(?:${STYLE})?)?(?: ?/>|>${CONTENT}</c>)`, "y");

type Show = (value: number) => unknown;

function clockText(value: number): string {
  const ms = Math.round(Math.abs(value) * DAY_MS);
  const rest = new Date(ms).toISOString().slice(13, ms % 1000 === 0 ? 19 : 23);
  return `${value < 0 ? "-" : ""}${String(Math.floor(ms / 3_600_000)).padStart(2, "0")}${rest}`;
}

/** How a number format changes what a number means; `undefined` for one that only changes its look. */
function showFor(format: string, startsIn1904: boolean): Show | undefined {
  const code = format.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general/gi, "").toLowerCase();
  if (/^00+$/.test(code))
    return (value) => (Number.isInteger(value) && value >= 0 ? String(value).padStart(code.length, "0") : value);
  const hasTime = /[hs]/.test(code);
  if (!/[yd]/.test(code) && (hasTime || code.includes("[m")))
    return (value) => (Math.abs(value) > EPOCH.last ? value : clockText(value));
  if (!/[ydm]/.test(code)) return undefined;
  return (value) => {
    const days = startsIn1904 ? value - EPOCH.from1904 : value - EPOCH.from1900 + Number(value < EPOCH.leapDay);
    const ms = Math.round(days * DAY_MS);
    if (value < 0 || ms >= YEAR_10000_MS) return value;
    const text = instantText(microsIn(ms, 1000));
    return !hasTime && text.endsWith("T00:00:00Z") ? text.slice(0, 10) : text;
  };
}

/** `B7` is in the column 1. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; at < reference.length && reference.charCodeAt(at) >= 65; at++)
    column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}

/** The rows that have a value, some at a time. */
export async function* rowsOf(book: Workbook, sheet: Sheet): AsyncGenerator<SheetRow[]> {
  const shows = book.formats.map((format) => showFor(format, book.startsIn1904));
  let rows: SheetRow[] = [];
  let row: SheetRow = { number: 0, cells: [] };
  let cell = { column: -1, type: "n", style: 0, text: undefined as string | undefined, hasFormula: false };
  let isValue = false;
  let isPhonetic = false;

  const refusal = (why: string): Error =>
    new PenstockError("source_failed", `In the sheet ${sheet.name}, a cell of row ${row.number} ${why}.`);

  function cellValue(text: string): unknown {
    if (text.trim() === "") return cell.type === "str" || cell.type === "inlineStr" ? text : "";
    if (cell.type === "b") return text === "1" || text === "true";
    if (cell.type === "s") {
      if (book.strings[Number(text)] === undefined) throw refusal("names a text that the file does not have");
      return book.strings[Number(text)];
    }
    const number = cell.type === "n" ? Number(text) : Number.NaN;
    if (!Number.isFinite(number)) return unescaped(text);
    const show = shows[cell.style];
    if (show) return show(number);
    return Math.abs(number) > Number.MAX_SAFE_INTEGER ? (numberFrom(text) ?? number) : number;
  }

  function startCell(reference: string | undefined, style?: string, type = "n"): void {
    const column = reference ? columnOf(reference) : cell.column + 1;
    cell = { column, type, style: Number(style ?? 0), text: undefined, hasFormula: false };
  }

  function takeCell([, letters, styleFirst, type, typeFirst, style, formula, value, inline]: RegExpExecArray): void {
    startCell(letters, styleFirst ?? style, typeFirst ?? type);
    cell.hasFormula = formula !== undefined;
    cell.text = value ?? inline;
    endCell();
  }

  function endCell(): void {
    const { column, text, hasFormula, type } = cell;
    if (column < 0) throw refusal("is in no column");
    if (column >= MAX_COLUMNS) throw refusal(`is past the limit of ${MAX_COLUMNS} columns`);
    if (!text && hasFormula && type !== "str")
      throw refusal("has a formula that was never calculated. Open the file in a spreadsheet, and save it");
    const value = text ? cellValue(text) : "";
    if (value !== "") row.cells[column] = value;
  }

  const pieces = walkPart(book.zip, sheet.part, {
    open(tag, { r, s, t }) {
      if (tag === "c") startCell(r, s, t);
      else if (tag === "row") {
        row = { number: r ? Number(r) : row.number + 1, cells: [] };
        cell.column = -1;
      } else if (tag === "f") cell.hasFormula = true;
      isPhonetic ||= tag === "rPh";
      isValue = tag === "v" || (tag === "t" && !isPhonetic);
    },
    text(text) {
      if (isValue) cell.text = (cell.text ?? "") + text;
    },
    close(tag) {
      isValue = false;
      isPhonetic &&= tag !== "rPh";
      if (tag === "c") endCell();
      else if (tag === "row" && row.cells.some((value) => typeof value !== "string" || value.trim() !== "")) rows.push(row);
    },
    shortcut: { parent: "row", start: "<c ", pattern: PLAIN_CELL, take: takeCell },
  });
  for await (const _ of pieces) {
    if (rows.length > 0) yield rows;
    rows = [];
  }
}
