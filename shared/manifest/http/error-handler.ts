import * as z from "zod";
import { name, path, text } from "../basics.ts";

const milliseconds = z.number().min(0);

const backoff = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("constant"), delayMs: milliseconds.describe("The wait.") }).describe("The same wait each time."),
    z
      .object({
        type: z.literal("exponential"),
        factor: z.number().min(1).default(2).describe("Each wait is this many times the one before."),
        baseMs: milliseconds.default(1000).describe("The first wait."),
      })
      .describe("A growing wait."),
    z
      .object({
        type: z.literal("waitTimeFromHeader"),
        header: name.default("Retry-After").describe("The header that holds the seconds to wait, or an HTTP date."),
      })
      .describe("Waits as long as the answer says."),
    z
      .object({
        type: z.literal("waitUntilTimeFromHeader"),
        header: name.describe("The header that holds the time: epoch seconds, or a date."),
        regex: name.optional().describe("Picks the time out of the header: its first group, or the whole match. RE2 syntax."),
        minMs: milliseconds.optional().describe("The shortest wait."),
      })
      .describe("Waits until the time that the answer gives."),
  ])
  .meta({ id: "Backoff" });

const responseFilter = z
  .object({
    httpCodes: z
      .array(z.int().min(100).max(599))
      .optional()
      .describe("Statuses. A filter that lists 200 sees successful answers too."),
    messageContains: name.optional().describe("Text that the body holds."),
    bodyMatch: z
      .object({
        path: path.describe("A value in the body."),
        equals: text.optional().describe("It is this."),
        oneOf: z.array(text).min(1).optional().describe("It is one of these."),
        notEquals: text.optional().describe("It is there, and is not this."),
        contains: text.optional().describe("It holds this."),
        notContains: text.optional().describe("It is there, and does not hold this."),
      })
      .optional()
      .describe(
        "A test of the parsed body; with only `path`, that the value is there. The filter then sees successful answers too.",
      ),
    hasHeader: name.optional().describe("A header that the answer carries. The filter then sees successful answers too."),
    action: z
      .enum(["RETRY", "THROTTLE", "IGNORE", "WARN", "PARTIAL", "FAIL", "REAUTH", "SPLIT_WINDOW", "RESYNC"])
      .describe(
        "`THROTTLE` treats the answer as a 429. `IGNORE` makes a first page empty, and fails a later one. `WARN` takes a successful answer, and notes it in the run. `PARTIAL` takes it too, and makes the run `Partial`. `REAUTH` renews the token and asks again. `SPLIT_WINDOW` halves the window. `RESYNC` forgets the node's token or mark and reads everything.",
      ),
    message: name.optional().describe("What the answer means, for people. Errors and warnings show it in place of the body."),
    backoff: backoff.optional().describe("The wait before a `RETRY` or a `THROTTLE`."),
  })
  .meta({ id: "ResponseFilter" });

export const errorHandler = z
  .object({
    responseFilters: z.array(responseFilter).default([]).describe("The first whose conditions all hold decides."),
    backoff: backoff.optional().describe("The wait before any retry whose filter states none."),
  })
  .meta({ id: "ErrorHandler" });

export type Backoff = z.output<typeof backoff>;
export type ResponseFilter = z.output<typeof responseFilter>;
export type ErrorHandler = z.output<typeof errorHandler>;
