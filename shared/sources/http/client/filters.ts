import { textOf } from "../../../core/exact.ts";
import { valueAt } from "../../../core/paths.ts";
import type { ResponseFilter } from "../../../manifest/http/manifest.ts";
import type { Received } from "./received.ts";

function bodyMatches(
  { path, equals, oneOf, notEquals, contains, notContains }: NonNullable<ResponseFilter["bodyMatch"]>,
  document: unknown,
): boolean {
  const value = valueAt(document, path);
  if (value === undefined || value === null) return false;
  const text = textOf(value);
  if (notContains !== undefined && text.includes(notContains)) return false;
  if (oneOf && !oneOf.includes(text)) return false;
  return (equals === undefined || text === equals) && text !== notEquals && (contains === undefined || text.includes(contains));
}

/** The first filter whose conditions all hold. */
export function matchingFilter(
  filters: readonly ResponseFilter[],
  received: Received,
  document: unknown,
): ResponseFilter | undefined {
  return filters.find(({ httpCodes, messageContains, bodyMatch, hasHeader, action }) => {
    const { status, headers } = received.reply;
    if ((action === "WARN" || action === "PARTIAL") && !received.isSuccess) return false;
    if (httpCodes?.length ? !httpCodes.includes(status) : received.isSuccess && !bodyMatch && !hasHeader) return false;
    if (hasHeader && !headers[hasHeader.toLowerCase()]) return false;
    if (bodyMatch && !bodyMatches(bodyMatch, document)) return false;
    return messageContains === undefined || received.text().includes(messageContains);
  });
}

/** What a GraphQL answer's `errors` say, if it has any. */
export function graphqlErrors(document: unknown): string | undefined {
  const errors = [valueAt(document, ["errors"]) ?? []].flat();
  return errors.length > 0 ? errors.map((error) => textOf(valueAt(error, ["message"]) ?? error)).join("; ") : undefined;
}
