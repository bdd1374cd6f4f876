import { ExactNumber, isRecord, numberFrom, parseJson, textOf } from "../../core/exact.ts";
import { DEFAULT_PRECISION, DEFAULT_SCALE } from "../../manifest/columns.ts";
import { storedJson } from "../nesting.ts";
import type { Column, Field, RecordShape } from "../shape.ts";
import { toDays, toInstant } from "../time.ts";
import { dayText, instantText } from "./calendar.ts";
import { decimalText, scaled, toDouble, toInteger, type Whole, withPoint } from "./numbers.ts";

/** A value as its column holds it. A date is days, a datetime microseconds, and a decimal its digits without the point. */
export type Cell = string | number | bigint | boolean | null;

/** Takes a value that is not null or missing, and gives `undefined` when it does not fit. */
export type Cast = (value: unknown) => Cell | undefined;

/** How a source spells its values. */
export type Spelling = Pick<RecordShape, "decimal" | "xml" | "takesIso">;

const BOOLEANS = new Map([
  ...["true", "1", "yes", "y", "t", "on"].map((word) => [word, true] as const),
  ...["false", "0", "no", "n", "f", "off"].map((word) => [word, false] as const),
]);

export const digitsOf = ({
  precision = DEFAULT_PRECISION,
  scale = DEFAULT_SCALE,
}: Column): { precision: number; scale: number } => ({ precision, scale });

/** A value's text, with a number's digits as they were written. */
export function toText(value: unknown): string {
  return value instanceof ExactNumber ? value.text : textOf(value);
}

function toBoolean(value: unknown): boolean | undefined {
  if (value === "false" || value === "true") return value === "true";
  return typeof value === "boolean" ? value : BOOLEANS.get(textOf(value).trim().toLowerCase());
}

/** Text that is already a JSON object or array, as a CSV cell may be, is not quoted a second time. */
function toJsonText(value: unknown): string | undefined {
  if (value === "") return undefined;
  let json = value;
  if (typeof value === "string" && /^\s*[[{]/.test(value)) {
    try {
      json = parseJson(value);
    } catch {
      json = value;
    }
  }
  const text = storedJson(json);
  // JSON.stringify writes a lone surrogate, and nothing else in that range, as an escape.
  return text.includes("\\ud") ? text.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === "\\\\" ? found : "\ufffd")) : text;
}

function spelledWith(mark: Spelling["decimal"], cast: Cast): Cast {
  return mark ? (value) => cast(typeof value === "string" ? withPoint(value, mark) : value) : cast;
}

function plainCast(field: Field, mark: Spelling["decimal"]): Cast {
  const { format } = field;
  switch (field.type) {
    case "string":
      return (value) => (isRecord(value) || Array.isArray(value) ? toJsonText(value) : toText(value));
    case "integer":
      return spelledWith(mark, toInteger);
    case "number":
      return spelledWith(mark, toDouble);
    case "decimal": {
      const { precision, scale } = digitsOf(field);
      return spelledWith(mark, (value) => scaled(value, scale, precision));
    }
    case "boolean":
      return toBoolean;
    case "date":
      return format === undefined ? toDays : (value) => toDays(value, format);
    case "datetime":
      return format === undefined ? toInstant : (value) => toInstant(value, format);
    case "object":
    case "array":
      return toJsonText;
  }
}

/** What a field's cast is given: for XML, the text of an element that has attributes and no children. */
function xmlText(value: unknown): unknown {
  return isRecord(value) && Object.keys(value).every((key) => key === "#text" || key.startsWith("@"))
    ? (value["#text"] ?? value)
    : value;
}

function orIso({ format, ...field }: Field, cast: Cast): Cast {
  if (format === undefined || /^YYYY-DD/.test(format)) return cast;
  const iso = plainCast(field, undefined);
  return (value) => cast(value) ?? (typeof value === "string" && value[4] === "-" ? iso(value) : undefined);
}

export function castOf(field: Field, { decimal, xml, takesIso }: Spelling): Cast {
  const cast = takesIso ? orIso(field, plainCast(field, decimal)) : plainCast(field, decimal);
  return xml && field.type !== "object" && field.type !== "array" ? (value) => cast(xmlText(value)) : cast;
}

/** Why a value did not fit, and what would mend it. It ends a sentence that names the value. */
export function whyUnfit(field: Field, value: unknown): string {
  if (typeof value === "string" && /^(?:-?infinity|NaN|\d.* BC)$/.test(value)) {
    return `has no place in the type ${field.type}. To keep it, load the field as a string: a postgres node has asText for that.`;
  }
  const hint =
    typeof value === "string" && /^[-+]?\d[\d. ]*,[\d,.]*$/.test(value) ? " In CSV, csv.decimal sets the decimal mark." : "";
  const isNumeric = toDouble(value) !== undefined;
  switch (field.type) {
    case "integer":
      return isNumeric ? "is not a whole number of at most 64 bits." : `is not an integer.${hint}`;
    case "decimal": {
      const { precision, scale } = digitsOf(field);
      return isNumeric ? `does not fit a decimal of precision ${precision} and scale ${scale}.` : `is not a decimal.${hint}`;
    }
    case "date":
    case "datetime": {
      const spelling = field.format
        ? `the format ${field.format}.`
        : "ISO 8601. If it is written another way, set the field's format.";
      return `is not a real ${field.type} of the years 1 to 9999 in ${spelling}`;
    }
    default:
      return `is not a ${field.type}.${hint}`;
  }
}

/** A cell as a JSON value, with nothing lost. */
export function jsonOf(column: Column, cell: Cell): unknown {
  if (cell === null) return null;
  switch (column.type) {
    case "integer":
      return numberFrom(String(cell));
    case "decimal":
      return decimalText(cell as Whole, digitsOf(column).scale);
    case "date":
      return dayText(cell as number);
    case "datetime":
      return instantText(cell as Whole);
    case "object":
    case "array":
      return parseJson(cell as string);
    default:
      return typeof cell === "string" ? Buffer.from(cell).toString() : cell;
  }
}
