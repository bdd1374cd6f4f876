import type * as z from "zod";
import type { Principal } from "../access/principal.ts";
import type { Lender } from "../builder/lender.ts";
import type { RowSpool } from "../core/row-spool.ts";
import type { Platform } from "../ports/platform.ts";
import type { Engine } from "../runs/types.ts";

export interface Call {
  readonly engine: Engine;
  readonly platform: Platform;
  readonly principal: Principal;
  readonly project: string;
  /** Aborted when the caller has gone, or the deadline has passed. */
  readonly signal: AbortSignal;
  /** How long the server lets any call take. */
  readonly timeoutMs?: number;
  readonly lender?: Lender;
  /** Takes a query's rows, in place of its answer. */
  readonly spool?: RowSpool;
  /** Puts a change in the audit log. */
  audit(change: string): Promise<void>;
}

/** The schemas are functions, so that a process builds only those that it uses. Its route and its role are in `routes.ts`. */
export interface Operation<I extends z.ZodObject = z.ZodObject, O = unknown> {
  readonly summary: string;
  input(): I;
  output(): z.ZodType<NoInfer<O>>;
  readonly deadlineMs?: number;
  handle(call: Call, input: z.output<I>): Promise<O>;
}

export function operation<I extends z.ZodObject, O>(definition: Operation<I, O>): Operation<I, O> {
  return definition;
}
