import * as z from "zod";
import { duration, flag, name, path, timezone } from "../basics.ts";
import { formatProblem } from "../date-format.ts";
import { injection } from "./request.ts";

const dateFormat = z.string().refine((format) => !formatProblem(format), { error: ({ input }) => formatProblem(String(input)) });

const boundKeys = {
  into: z.enum(["query", "body"]).default("query").describe("Where the bounds go."),
  startName: name.optional().describe("The query parameter for the start."),
  endName: name.optional().describe("The query parameter for the end."),
  startPath: path.optional().describe("The start's place in the body. By default, the key `startName`."),
  endPath: path.optional().describe("The end's place in the body. By default, the key `endName`."),
};

function withBodyPaths<T extends z.output<z.ZodObject<typeof boundKeys>>>(given: T): T {
  if (given.into !== "body") return given;
  const { startName, endName } = given;
  return { ...(startName && { startPath: [startName] }), ...(endName && { endPath: [endName] }), ...given };
}

const windowKeys = {
  request: z
    .object({
      ...boundKeys,
      format: dateFormat.default("YYYY-MM-DD").describe("How the bounds are written. The end has the time 23:59:59."),
    })
    .transform(withBodyPaths)
    .optional()
    .describe("Sends the window's bounds. Templates can use `dateWindow.start` and `dateWindow.end` instead."),
  endLagDays: z.int().min(0).default(0).describe("Ends this many days before today."),
  timezone: timezone.default("UTC").describe("The zone whose days the windows are."),
  maxAge: duration.optional().describe("How far back the API keeps data. No window starts earlier."),
};

const none = z.object({ strategy: z.literal("none") }).describe("Reads everything on each run.");

const dayByDay = z.object({ strategy: z.literal("day-by-day"), ...windowKeys }).describe("Reads one window for each day.");

const range = z
  .object({
    strategy: z.literal("range"),
    ...windowKeys,
    step: duration
      .optional()
      .describe("Cuts the range into windows of at most this many whole days or months, such as `P30D` or `P1M`."),
  })
  .describe("Reads the days that are due as one window.");

const cursor = z
  .object({
    strategy: z.literal("cursor"),
    cursorPath: path.describe("Where a raw record says when it changed, or holds a whole number that only grows."),
    cursorFormat: name
      .optional()
      .describe(
        "How that time is written, as in a field's `format`. By default that of the field at this path, else ISO 8601; a bare whole number is then not a time.",
      ),
    lookback: duration.default("PT5M").describe("How far before the mark a run starts, for records that show up late."),
    request: z
      .object({
        ...boundKeys,
        format: dateFormat.optional().describe("How the bounds are written. By default, ISO 8601 in UTC."),
      })
      .transform(withBodyPaths)
      .optional()
      .describe(
        "Sends the bounds. Templates can use `cursor.start` and `cursor.end` instead. A first run has no start unless `StartDate` is set.",
      ),
    order: z.enum(["asc", "desc"]).optional().describe("The order in which the API gives records, by the cursor."),
    clientSide: flag.describe(
      "The API cannot filter, so older records are dropped here. With `order: desc`, paging stops at the first.",
    ),
  })
  .describe("Reads what changed since the greatest value seen.");

const token = z
  .object({
    strategy: z.literal("token"),
    tokenPath: path.describe("Where the last page holds the token that opens the next run."),
    inject: injection.describe("Where the token goes, in a run's first request."),
    bootstrap: z
      .object({
        node: name.describe("The node that lists everything. Its records are loaded into this node's table."),
        ifOlderThan: duration.optional().describe("Starts afresh in the same way when the token is older than this."),
      })
      .optional()
      .describe("For a feed that does not begin with a full listing: what to read when there is no token."),
  })
  .describe("Follows a change feed.");

export const incremental = z.discriminatedUnion("strategy", [none, dayByDay, range, cursor, token]).meta({ id: "Incremental" });

export type Incremental = z.output<typeof incremental>;
