import { RE2JS } from "re2js";
import { messageOf, PenstockError } from "../../core/errors.ts";
import { toText } from "../cast/index.ts";
import { simplePattern } from "./simple-pattern.ts";
import { type Of, type Step, valueStep } from "./step.ts";

/** RE2 never backtracks, so no pattern and no value can hold a run up. */
function compile(pattern: string, groups: readonly number[]): RE2JS {
  const refusal = (why: string): PenstockError =>
    new PenstockError("invalid_argument", `The pattern ${JSON.stringify(pattern)} cannot be used: ${why}.`);
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern);
  } catch (error) {
    throw refusal(`${messageOf(error)}. Patterns are in RE2 syntax, with no back-references and no look-around`);
  }
  const missing = groups.find((group) => group > regex.groupCount());
  if (missing !== undefined) throw refusal(`it has no group ${missing}`);
  return regex;
}

export function regexExtract(spec: Of<"regexExtract">): Step {
  const regex = compile(spec.pattern, [spec.group ?? 0]);
  const group = spec.group ?? Math.min(1, regex.groupCount());
  const simple = simplePattern(spec.pattern);
  return valueStep(spec, (value) => {
    const text = toText(value);
    if (simple?.suits(text)) return simple.regex.exec(text)?.[group] ?? null;
    const matcher = regex.matcher(text);
    return matcher.find() ? matcher.group(group) : null;
  });
}

/** Text or a group's number, as `String.replace` takes it. */
function asReplacement(piece: string | number): string {
  if (typeof piece === "string") return piece.split("$").join("$$");
  return piece === 0 ? "$&" : `$0${piece}`;
}

export function regexReplace(spec: Of<"regexReplace">): Step {
  const pieces = spec.replacement
    .split(/(\$[$\d])/)
    .map((piece) => (/^\$\d$/.test(piece) ? Number(piece[1]) : piece.replace("$$", "$")));
  const groups = pieces.filter((piece) => typeof piece === "number");
  const regex = compile(spec.pattern, groups);
  const simple = simplePattern(spec.pattern, "g");
  const replacement = pieces.map(asReplacement).join("");
  return valueStep(spec, (value) => {
    const text = toText(value);
    if (simple?.suits(text)) return text.replace(simple.regex, replacement);
    const matcher = regex.matcher(text);
    let result = "";
    let copied = 0;
    while (matcher.find()) {
      result += text.slice(copied, matcher.start());
      for (const piece of pieces) result += typeof piece === "number" ? (matcher.group(piece) ?? "") : piece;
      copied = matcher.end();
    }
    return result + text.slice(copied);
  });
}
