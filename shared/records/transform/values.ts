import { hash as digestOf } from "node:crypto";
import { textOf } from "../../core/exact.ts";
import { setKey } from "../../core/paths.ts";
import { compileTemplate } from "../../manifest/templates.ts";
import { toText } from "../cast/index.ts";
import type { ParameterValues } from "../shape.ts";
import { hidingStep, type Of, type Step, valueStep } from "./step.ts";

export function lookup(spec: Of<"lookup">): Step {
  const table = new Map(Object.entries(spec.values));
  return valueStep(spec, (value) => {
    const listed = table.get(textOf(value));
    if (listed !== undefined) return listed;
    return spec.default === undefined ? value : spec.default;
  });
}

export function trim({ field }: Of<"trim">): Step {
  if (field !== undefined) return valueStep({ field }, (value) => (typeof value === "string" ? value.trim() : value));
  return (record) => {
    for (const key in record) {
      const value = record[key];
      const trimmed = typeof value === "string" ? value.trim() : value;
      if (trimmed !== value) setKey(record, key, trimmed);
    }
    return record;
  };
}

export function split(spec: Of<"split">): Step {
  return valueStep(spec, (value) => {
    const parts = value === "" ? [] : toText(value).split(spec.separator);
    return spec.index === undefined ? parts : (parts.at(spec.index) ?? null);
  });
}

export function hash(spec: Of<"hash">, parameters: ParameterValues): Step {
  const salt = compileTemplate(spec.salt ?? "").render({ parameters }, "text");
  return hidingStep(spec.field, (value) => digestOf(spec.algorithm, salt + toText(value)));
}

export function mask(spec: Of<"mask">): Step {
  const { character, keepLast = 0 } = spec;
  return hidingStep(spec.field, (value) => {
    const text = toText(value);
    const characters = /[\ud800-\udfff]/.test(text) ? [...text] : text;
    const hidden = characters.length > keepLast ? characters.length - keepLast : characters.length;
    const kept = characters.slice(hidden);
    return character.repeat(hidden) + (typeof kept === "string" ? kept : kept.join(""));
  });
}
