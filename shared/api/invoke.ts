import type * as z from "zod";
import { noted, recordChange } from "../access/audit.ts";
import { type Principal, requireRole } from "../access/principal.ts";
import { InvalidError, problem } from "../connectors/invalid.ts";
import { PenstockError } from "../core/errors.ts";
import { ExactNumber, isRecord } from "../core/exact.ts";
import type { Diagnostic } from "../manifest/documents.ts";
import type { Engine } from "../runs/types.ts";
import { GROUPS, type OperationName } from "./groups.ts";
import { MAX_NESTING } from "./limits.ts";
import type { Call, Operation } from "./operation.ts";
import { mayChange, PATH_PARAMETER, ROUTES } from "./routes.ts";

export interface LoadedOperation {
  readonly operation: Operation;
  readonly input: z.ZodObject;
}

const loaded = new Map<OperationName, LoadedOperation>();

export async function loadOperation(name: OperationName): Promise<LoadedOperation> {
  const known = loaded.get(name);
  if (known) return known;
  const group: object = await GROUPS[ROUTES[name].group]();
  const operation: Operation = Reflect.get(group, name);
  const result = { operation, input: operation.input() };
  loaded.set(name, result);
  return result;
}

/** The input without its undefined keys, and with the numbers that a double would change as text. */
function plain(value: unknown, path: readonly string[]): unknown {
  if (path.length > MAX_NESTING) throw new InvalidError([problem(path[0] ?? "", `nested more than ${MAX_NESTING} levels deep`)]);
  if (value instanceof ExactNumber) return value.plain ?? value.text;
  if (Array.isArray(value)) return value.map((part, index) => plain(part, [...path, String(index)]));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, part]) => part !== undefined);
  return Object.fromEntries(entries.map(([key, part]) => [key, plain(part, [...path, key])]));
}

function problemsOf(issue: z.core.$ZodIssue): Diagnostic[] {
  const path = issue.path.map(String);
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => problem([...path, key].join("."), "unknown key"));
  return [problem(path.join("."), issue.message)];
}

function wordsFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "required";
  if (issue.code !== "too_big") return undefined;
  if (issue.origin === "array") return `must have at most ${issue.maximum} items`;
  return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters long" : ""}`;
}

function checkInput(schema: z.ZodObject, input: unknown): Record<string, unknown> {
  const result = schema.safeParse(plain(input, []), { error: wordsFor });
  if (result.success) return result.data;
  throw new InvalidError(result.error.issues.flatMap(problemsOf));
}

async function within<T>(ms: number, outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(new PenstockError("deadline_exceeded", `There was no answer within ${ms / 1000} s.`));
      deadline.abort();
    }, ms);
  });
  try {
    return await Promise.race([late, work(AbortSignal.any([outer, deadline.signal]))]);
  } finally {
    clearTimeout(timer);
  }
}

/** The one way into an operation, in process or over HTTP: its role, its input's checks, its deadline and the audit log. */
export async function invoke(
  engine: Engine,
  principal: Principal,
  name: OperationName,
  given: unknown,
  {
    signal = new AbortController().signal,
    timeoutMs,
    lender,
    spool,
  }: Partial<Pick<Call, "signal" | "timeoutMs" | "lender" | "spool">> = {},
): Promise<unknown> {
  requireRole(principal, ROUTES[name].role, `The operation ${name}`);
  const { operation, input: schema } = await loadOperation(name);
  const input = checkInput(schema, given);
  const { platform } = engine;
  const audit = (change: string): Promise<void> => recordChange(platform.store, principal, name, change);
  const handle = (signal: AbortSignal): Promise<unknown> =>
    operation.handle({ engine, platform, principal, project: principal.project, signal, timeoutMs, lender, spool, audit }, input);
  const { method, path } = ROUTES[name];
  const request = `${method} ${path.replace(PATH_PARAMETER, (_, key: string) => String(input[key]))}`;
  const work = (signal: AbortSignal): Promise<unknown> =>
    mayChange(name) ? noted(platform.store, principal, name, request, () => handle(signal)) : handle(signal);
  const deadlineMs = operation.deadlineMs ?? timeoutMs;
  return deadlineMs ? within(deadlineMs, signal, work) : work(signal);
}
