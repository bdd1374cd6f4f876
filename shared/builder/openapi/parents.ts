import { squashed } from "../../sources/http/paging/names.ts";
import { wordsOf } from "../names.ts";
import { type Endpoint, nounOf } from "./endpoints.ts";

/** The list that gives the values of one of a path's parameters. */
export interface Parent {
  readonly endpoint: Endpoint;
  readonly parameter: string;
  /** The property of its records that holds the value. */
  readonly key: string;
  /** The key is named nothing like the parameter. */
  readonly isGuess: boolean;
  /** How many of the child's path parameters come before that one. */
  readonly depth: number;
}

export const PATH_PARAMETER = /\{([^{}]+)\}/g;
const GENERIC_KEYS = ["id", "uuid", "sid", "key", "slug", "name", "username", "login", "number"];

/** Two paths to the same place may name their parameters differently. */
function patternOf(path: string): string {
  return path
    .replace(/[#?].*/, "")
    .replace(/\.(?:json|\{format\})$|\/$/, "")
    .replace(PATH_PARAMETER, "{}");
}

function keyFor(parameter: string, description: string, { record, path }: Endpoint): Pick<Parent, "key" | "isGuess"> | undefined {
  const keys = new Map([...record.properties.keys()].map((key) => [squashed(key), key]));
  const words = wordsOf(parameter);
  const endings = words.map((_, index) => words.slice(index).join(""));
  const named = [...endings, nounOf(path) + words.at(-1)].find((name) => keys.has(name));
  // `{orderNumber}` says what it holds, so a record's `id` will not do. `{order}` does not.
  const isNoun = words.length === 1 || /^(?:id|identifier|uuid|guid)$/.test(words.at(-1) ?? "");
  const described = wordsOf(description).filter((word) => GENERIC_KEYS.includes(word));
  const guess = [...described, ...(isNoun ? GENERIC_KEYS : [])].find((name) => keys.has(name));
  const key = keys.get(named ?? guess ?? "");
  return key ? { key, isGuess: !named } : undefined;
}

/** For each list under another, as `/users/{id}/posts` is under `/users`: the nearest such. */
export function parentsOf(endpoints: readonly Endpoint[]): Map<Endpoint, Parent> {
  const byPattern = new Map(endpoints.toReversed().map((endpoint) => [patternOf(endpoint.path), endpoint]));
  const parents = new Map<Endpoint, Parent>();
  for (const child of endpoints) {
    const path = child.path.replace(/[#?].*/, "");
    for (const [depth, { 1: parameter = "", index }] of [...path.matchAll(PATH_PARAMETER)].entries()) {
      const prefix = path.slice(0, index);
      const endpoint = prefix.endsWith("/") ? byPattern.get(patternOf(prefix)) : undefined;
      const description = child.parameters.find(({ name }) => name === parameter)?.description ?? "";
      const key = endpoint && endpoint !== child && keyFor(parameter, description, endpoint);
      if (endpoint && key) parents.set(child, { endpoint, parameter, ...key, depth });
    }
  }
  return parents;
}
