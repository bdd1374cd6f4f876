// A parser that backtracks needs minutes for these inputs, and one that does not, milliseconds.
import { runInNewContext } from "node:vm";
import { test } from "vitest";
import { parseCurl } from "../../../shared/builder/url/curl.ts";
import { PenstockError } from "../../../shared/core/errors.ts";
import { numberFrom, parseJson, textOf } from "../../../shared/core/exact.ts";
import { valueAtDotted } from "../../../shared/core/paths.ts";
import { isDuration } from "../../../shared/manifest/date-format.ts";
import { coerceParameter } from "../../../shared/manifest/parameter-values.ts";
import { render } from "../../../shared/manifest/templates.ts";
import { castOf, whyUnfit } from "../../../shared/records/cast/index.ts";
import { columnNameFor } from "../../../shared/records/column-names.ts";
import { kindOfDigits } from "../../../shared/records/infer.ts";
import { toInstant } from "../../../shared/records/time.ts";
import { unescaped } from "../../../shared/sources/file/formats/workbook.ts";
import { compileGlob } from "../../../shared/sources/file/glob.ts";
import { retryAfterMs } from "../../../shared/sources/http/client/backoff.ts";
import { linkWithRelation } from "../../../shared/sources/http/paging/link-header.ts";
import { splitLine } from "../../../shared/sources/postgres/copy.ts";
import { parseArray } from "../../../shared/sources/postgres/values.ts";
import { fuzz, oneOf, textFrom } from "../../support/fuzz.ts";

const LENGTH = 300_000;
const PATIENCE_MS = 10_000;

const TYPES = ["integer", "number", "decimal", "boolean", "date", "datetime", "object"];
const castAll = (text) => {
  for (const type of TYPES) for (const decimal of [".", ","]) castOf({ type }, { decimal })(text) ?? whyUnfit({ type }, text);
};
const DIGITS = [..."01.,-e '", "000"];
const scope = { record: { a: "]]" } };

/** Each parser, the pieces that its input is made of, and how that input starts. */
const PARSERS = {
  numbers: [(text) => [castAll(text), kindOfDigits(text), textOf(numberFrom(text))], DIGITS, ["", "1", "0."]],
  times: [castAll, [..."1 :(-+T,a"], ["2026-01-01T10:00:00", "2026-01-01T10:00:00.", "Mon, 1 Jan 2026 10:00", "1"]],
  parameters: [
    (text) => ["number", "date"].map((requiredType) => coerceParameter("P", { requiredType }, text)),
    DIGITS,
    ["", "2026-01-01T10:00"],
  ],
  JSON: [parseJson, [...DIGITS, ...'"\\[]'], ["", "[", '["', "[1.0,"]],
  durations: [isDuration, [..."1.DS"], ["P", "PT", "PT1."]],
  templates: [
    (text) => render(text, scope, "text"),
    ["{{record.a}}", ..."{}| \"'.a1"],
    ["", "{{", "{{ record.", "{{ 1 | default"],
  ],
  "XML templates": [(text) => render(text.repeat(6), scope, "xml"), ["{{record.a}}", "<![CDATA[", "]]>", "]"], [""]],
  "dotted paths": [(text) => valueAtDotted({ a: { a: {} }, "a.a": {} }, text), [..."a."], [""]],
  "column names": [(text) => columnNameFor(text, []), [..."_ Aa1é"], [""]],
  "Link headers": [(text) => linkWithRelation(text, "next"), [...'<>;,= "\\', "rel"], ["", "<a>", "<a>;rel=", '<a>;rel="']],
  "Retry-After": [(text) => retryAfterMs({ "retry-after": text }), [..."1.sm ,a"], ["", "Mon, "]],
  "date formats": [
    (text) => toInstant("1".repeat(120) + "x".repeat(80), text.slice(0, 100)),
    ["D", "M", "S", "1", "ddd", "MMM"],
    [""],
  ],
  globs: [
    (text) => compileGlob(text.slice(0, 4096)).matches("a".repeat(255)),
    ["{a,a}", "{,a}", "{1..999}", "?", "[a]", ..."a{}[,"],
    ["", "*"],
  ],
  "PostgreSQL's text": [
    (text) => [splitLine(text), parseArray(`{"${text.replace(/["\\]/g, "\\$&")}"}`, String)],
    [...'\t\\N",{'],
    [""],
  ],
  "xlsx escapes": [unescaped, ["_x", "0", "_"], [""]],
  "curl commands": [parseCurl, [..."'\"\\ a$", "-H ", "-s"], ["curl ", "curl '", 'curl "']],
};

test.each(Object.keys(PARSERS))("%s: a long run of one motif is read in one go", (name) => {
  const [parse, pieces, starts] = PARSERS[name];
  return fuzz(12, [oneOf(...starts), textFrom(pieces, 2).filter(Boolean), oneOf("", "!")], (start, motif, end) => {
    const text = start + motif.repeat(LENGTH / motif.length) + end;
    try {
      runInNewContext("parse(text)", { parse, text }, { timeout: PATIENCE_MS });
    } catch (error) {
      if (!(error instanceof PenstockError || (name === "JSON" && error instanceof SyntaxError))) throw error;
    }
  });
});
