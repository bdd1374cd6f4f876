import { isRecord, textOf } from "../core/exact.ts";
import { storedJson } from "./nesting.ts";

/** Strikes secrets out of each key and value, since in JSON text they may be escaped and striking them could break it. */
export function redactValue(value: unknown, redact: (text: string) => string): unknown {
  const json = storedJson(value);
  return json.includes("\\") || redact(json) !== json ? redactParts(value, redact) : value;
}

function redactParts(value: unknown, redact: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((element) => redactParts(element, redact));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [redact(key), redactParts(part, redact)]));
  const text = textOf(value);
  const redacted = redact(text);
  return redacted === text ? value : redacted;
}
