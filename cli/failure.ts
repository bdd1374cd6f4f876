// The one place where errors become messages and exit codes.
import { UnreachableError } from "../shared/api/errors.ts";
import { InvalidError } from "../shared/connectors/invalid.ts";
import { messageOf, PenstockError } from "../shared/core/errors.ts";
import { sayDiagnostics } from "./output/diagnostics.ts";
import { say } from "./output/streams.ts";

/** Penstock looked, and the answer is no. */
export const REFUSED = 1;
/** It could not look: a file is unreadable, the endpoint is unreachable, or the command line is wrong. */
export const UNUSABLE = 2;

/** As the system, SQLite and DuckDB say it. */
const DISK_FULL = /ENOSPC|EDQUOT|EFBIG|disk is full|disk I\/O error|No space left|File too large/;

export class UnusableError extends PenstockError {
  constructor(message: string, options?: ErrorOptions) {
    super("invalid_argument", message, options);
  }
}

/** Says what went wrong, and gives the exit code. `file` is what any diagnostics are about. */
export function reportFailure(error: unknown, file?: string): number {
  if (error instanceof InvalidError) {
    sayDiagnostics(file ?? "The command was refused", error.diagnostics);
    return error.unreadable ? UNUSABLE : REFUSED;
  }
  say(`✗ ${messageOf(error)}`, "red");
  if (process.env.PENSTOCK_DEBUG) console.error(error);
  else if (DISK_FULL.test(messageOf(error)))
    say("  The disk of PENSTOCK_HOME may be full. Make room on it, and repeat the command.");
  else if (!(error instanceof PenstockError)) say("  This was not expected. PENSTOCK_DEBUG=1 shows where it happened.");
  return error instanceof UnusableError || error instanceof UnreachableError ? UNUSABLE : REFUSED;
}
