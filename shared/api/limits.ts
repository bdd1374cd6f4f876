export const MAX_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_NESTING = 64;
export const MAX_CALLS_A_SECOND = 2000;
export const DEFAULT_PAGE_SIZE = 100;
export const MAX_PAGE_SIZE = 1000;

export const QUICK_DEADLINE_MS = 5000;
/** API Gateway cuts a request at 30 s. */
export const LONG_DEADLINE_MS = 28_000;
/** Lambda refuses an answer over 6 MB, and escaping can double one. */
export const LAMBDA_ANSWER_BYTES = 3_000_000;
