import * as z from "zod";
import { isDuration, isTimezone } from "./date-format.ts";

/*
 * The pieces that every schema is made of. Objects are plain `z.object`s: `check/shape.ts` reports the keys that they drop.
 * The key reference and the forms name a piece by its `title`.
 */

export const path = z
  .array(z.union([z.string(), z.int().min(0)]).transform(String))
  .max(100)
  .meta({ title: "path" });

export const dottedPath = z.union([z.string().min(1), path]).meta({ title: "dotted path" });

/** A value that is compared or sent as text, however it was written. */
export const text = z.union([z.string(), z.number(), z.boolean()]).transform(String).meta({ title: "text" });

export const template = z.string().meta({ title: "template" });

export const urlTemplate = template.max(4096).meta({ title: "template" });

export const name = z.string().min(1);

export const positive = z.int().min(1);

export const flag = z.boolean().default(false);

export const anyJson = z.unknown().meta({ title: "JSON" });

export const duration = z
  .string()
  .refine(isDuration, "expected an ISO 8601 duration, such as P1M, P30D or PT5M")
  .meta({ title: "duration" });

export const timezone = z
  .string()
  .refine(isTimezone, "expected an IANA time zone, such as Europe/Berlin")
  .meta({ title: "time zone" });

export const identifier = z
  .string()
  .max(128)
  .regex(/^[A-Za-z][A-Za-z0-9_]*$/, "a name starts with a letter, and holds only letters, digits and _");

/** A map whose keys are names that the author chose. Its `x-` keys without a `type` are extensions; in a plain `z.record` they are data. */
export function named<T extends z.ZodType>(key: z.ZodString, value: T): z.ZodRecord<z.ZodString, T> {
  return z.record(key, value).meta({ title: "names" });
}

/** One, or an array of them. The parsed form is always an array. */
export function oneOrMany<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[], z.input<T> | z.input<T>[]> {
  return z.union([item, z.array(item)]).transform((given) => [given].flat() as z.output<T>[]);
}

export const hostPattern = z
  .string()
  .regex(/^(?:\*\.)?[^\s/*@?#]+$/, "expected a host such as api.example.com or *.example.com, with no scheme or path");
