import { PenstockError } from "../../core/errors.ts";
import { isRecord, textOf } from "../../core/exact.ts";
import { childOf, valueAt } from "../../core/paths.ts";
import { type Path, roleOf } from "../../sources/http/paging/names.ts";
import type { Note } from "../built.ts";
import { recordPlaces } from "../infer.ts";
import type { Prober } from "../prober.ts";
import { type Answer, ask, isSuccess, refusal } from "./listing.ts";
import { type ListRequest, nameOf, probeOf, type Slot, slotsOf, valueIn, withValue } from "./request.ts";

/** The list's first page, and the request for it. */
export interface Start {
  readonly request: ListRequest;
  readonly answer: Answer;
  readonly recordPath: Path;
  /** For records that are arrays: the name of each position. */
  readonly columns?: readonly string[];
  readonly notes: readonly Note[];
}

const inQuery = (name: string): Slot => ({ into: "query", path: [name] });
/** These may as well be a filter, such as a first year. */
const AMBIGUOUS = /^(?:start|from|after|p|position|next)$/i;

/** A pasted URL is often that of a later page, or of only the first few records. */
function rewound(given: ListRequest, notes: Note[]): ListRequest {
  const slots = slotsOf(given);
  const isSized = slots.some((slot) => roleOf(nameOf(slot)) === "size");
  let request = given;
  function set(slot: Slot, value: number | undefined, why: string): void {
    const was = valueIn(request, slot);
    if (was === undefined || was === null || textOf(was) === String(value)) return;
    request = withValue(request, slot, value);
    notes.push({ kind: "found", text: `${nameOf(slot)} was ${value === undefined ? "left out" : `set to ${value}`}, ${why}.` });
  }
  const [from, to] = ["_start", "_end"].map((name) => Number(valueIn(given, inQuery(name)) ?? 0)) as [number, number];
  if (to > from) {
    set(inQuery("_end"), undefined, "since _limit says the same for every page");
    request = withValue(request, inQuery("_limit"), to - from);
  }
  set(inQuery("$top"), undefined, "since it ends the list early");
  for (const slot of slots) {
    const [name, value] = [nameOf(slot), textOf(valueIn(given, slot) ?? "")];
    const role = roleOf(name);
    const isNumber = /^\d{1,8}$/.test(value);
    const why = "to start at the first record";
    if (
      !role ||
      role === "size" ||
      /^\d{4}-\d\d/.test(value) ||
      (AMBIGUOUS.test(name) && /^\d+$/.test(value) && !(isSized && isNumber))
    )
      continue;
    if (role === "token" || (!isNumber && !AMBIGUOUS.test(name))) set(slot, undefined, why);
    else if (isNumber) set(slot, role === "page" ? Math.min(1, Number(value)) : 0, why);
  }
  return request;
}

/** Page 1 is the second page of an API that counts from 0. */
async function fromPageZero(
  prober: Prober,
  request: ListRequest,
  answer: Answer,
  recordPath: Path,
): Promise<Pick<Start, "request" | "answer">> {
  const slot = slotsOf(request).find((each) => roleOf(nameOf(each)) === "page" && textOf(valueIn(request, each) ?? "") === "1");
  if (!slot) return { request, answer };
  const earlier = withValue(request, slot, 0);
  const zero = await ask(prober, probeOf(earlier));
  const [before, after] = [zero, answer].map(({ document }) => [valueAt(document, recordPath) ?? []].flat());
  const idOf = (record: unknown): string => textOf(childOf(record, "id") ?? record ?? "");
  const isEarlier = before?.length && before.length >= (after?.length ?? 0) && idOf(before[0]) !== idOf(after?.[0]);
  return isEarlier ? { request: earlier, answer: zero } : { request, answer };
}

/** The same list in a better form, if the answer shows that there is one. */
function betterRequest(request: ListRequest, { document, headers, url }: Answer): ListRequest | undefined {
  // Datasette's pages of HTML name their JSON in a Link header, without the angle brackets.
  const alternate = document === undefined && /^<?([^>;]+)>?;.*rel="alternate"/.exec(String(headers.link))?.[1];
  const json = alternate ? URL.parse(alternate, url) : undefined;
  if (json?.origin === request.origin && json.pathname !== request.path) return { ...request, path: json.pathname };
  const isDatasette = Array.isArray(childOf(document, "primary_keys")) && Array.isArray(childOf(document, "rows"));
  if (!isDatasette || valueIn(request, inQuery("_size")) !== undefined) return undefined;
  return withValue(withValue(request, inQuery("_shape"), "objects"), inQuery("_size"), "max");
}

/** Rows that are arrays, beside a list of their columns' names. */
function tableIn(document: unknown): Pick<Start, "recordPath" | "columns"> | undefined {
  const entries = Object.entries(isRecord(document) ? document : {});
  const [key, rows] = entries.find(([, value]) => Array.isArray(value) && value.length > 0 && value.every(Array.isArray)) ?? [];
  const [, names] =
    entries.find(([name, value]) => /^(?:columns?|fields|headers?)(?:_?names)?$/i.test(name) && Array.isArray(value)) ?? [];
  if (key === undefined || !Array.isArray(names) || names.length !== (rows as unknown[][])[0]?.length) return undefined;
  return { recordPath: [key], columns: names.map((name) => textOf(childOf(name, "name") ?? name)) };
}

/** Some APIs answer 200 to a request that failed. */
function isComplaint(document: unknown): boolean {
  const says = (key: string): boolean => [childOf(document, key) || []].flat().length > 0;
  return ["error", "errors"].some(says) && recordPlaces(document).every(({ path }) => /^errors?$/.test(path[0] ?? ""));
}

function placeOf(document: unknown, notes: Note[]): Pick<Start, "recordPath" | "columns"> {
  const table = tableIn(document);
  if (table) return table;
  const [best, ...others] = recordPlaces(document);
  if (!best && !isRecord(document)) {
    throw new PenstockError(
      "failed_precondition",
      "The answer has no objects to make rows of. Give the URL of a list of records.",
    );
  }
  const rivals = others.filter(({ count }) => count > 0).map(({ path }) => path.join("."));
  if (!best) notes.push({ kind: "open", text: "The answer holds no list of objects, so all of it is one row." });
  else if (rivals.length > 0)
    notes.push({ kind: "open", text: `The answer has other lists, which are not loaded: ${rivals.slice(0, 5).join(", ")}.` });
  return { recordPath: best?.path ?? [] };
}

export async function startOf(prober: Prober, given: ListRequest): Promise<Start> {
  const notes: Note[] = [];
  let request = rewound(given, notes);
  let answer = await ask(prober, probeOf(request));
  for (
    let tries = 0, better = betterRequest(request, answer);
    better && tries < 2;
    tries++, better = betterRequest(request, answer)
  ) {
    [request, answer] = [better, await ask(prober, probeOf(better))];
  }
  if (!isSuccess(answer)) {
    const isDenied = answer.status === 401 || answer.status === 403;
    throw refusal(
      prober,
      answer,
      isDenied ? "Give a credential that it accepts, as a header or in a curl command." : "Check the URL.",
    );
  }
  if (answer.document === undefined)
    throw refusal(prober, answer, "That is not JSON, lines of JSON or CSV. Give the URL of the API's list.");
  if (new URL(answer.url).origin !== request.origin) {
    throw new PenstockError("failed_precondition", `The list has moved to ${new URL(answer.url).origin}. Give its URL there.`);
  }
  if (isComplaint(answer.document)) throw refusal(prober, answer, "That reads as an error. Check the URL and the credential.");
  const place = placeOf(answer.document, notes);
  return { ...place, ...(await fromPageZero(prober, request, answer, place.recordPath)), notes };
}
