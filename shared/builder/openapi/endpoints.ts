import { isSureTotal, lastPageValue, nextness, type Path, roleOf, squashed } from "../../sources/http/paging/names.ts";
import { wordsOf } from "../names.ts";
import { type ApiDocument, listOf, type Part, partOf, wordOf } from "./document.ts";
import { isScalar, type Member, membersOf, type Shape, shapeOf } from "./schema.ts";

export interface Parameter {
  readonly name: string;
  readonly in: string;
  readonly required: boolean;
  readonly description: string;
  /** Its `type`, `default`, `enum`, `minimum` and so on. */
  readonly schema: Part;
}

/** A GET that answers with a list of objects. */
export interface Endpoint {
  /** As the document has it, with `{name}` for each path parameter. */
  readonly path: string;
  readonly operation: Part;
  readonly parameters: readonly Parameter[];
  readonly responseHeaders: readonly string[];
  /** The JSON media type to ask for, when it can answer in others too. */
  readonly accept?: string;
  /** What the answer holds, to a few levels. */
  readonly members: readonly Member[];
  readonly recordPath: Path;
  readonly record: Shape;
}

const DEPTH = 4;
const USUAL_KEY =
  /^(?:data|items?|results?|records|rows|values?|entries|nodes|edges|contents?|hits|list|elements|resources|objects|docs|members?)$/;
const ASIDE_KEY =
  /^(?:errors?|errordetails|warnings?|links?|meta|metadata|included|includes|facets|pagination|paging|sort|unreachable)$/;
const WRAPPER_KEY = /^(?:data|embedded|response|results?|payload|body|content|d|hits|page|output)$/;
const OWN_ID = /^(?:id|uuid|guid|sid|gid)$/;

const singular = (word: string): string =>
  word
    .replace(/ies$/, "y")
    .replace(/(ss|us|x|ch|sh)es$/, "$1")
    .replace(/([^su])s$/, "$1");

/** `/users/{id}/pull-requests.json` is about `pullrequest`. */
export function nounOf(path: string): string {
  const words = path
    .replace(/[#?].*|\{[^}]*\}|\.json\b/g, "")
    .split("/")
    .map(squashed);
  return singular(words.findLast((word) => word !== "" && !/^(?:list|all|search|get)$/.test(word)) ?? "");
}

function parametersOf(document: ApiDocument, lists: readonly unknown[]): Parameter[] {
  const given = lists.flatMap(listOf).map((each) => document.resolved(each));
  const parameters = given.map((part): Parameter => {
    const schema = part.schema ? document.resolved(part.schema) : part;
    const required = part.required === true;
    return { name: wordOf(part.name), in: wordOf(part.in), required, description: wordOf(part.description), schema };
  });
  return [...new Map(parameters.map((each) => [`${each.in} ${each.name}`, each])).values()].filter(({ name }) => name !== "");
}

function jsonAnswerOf(document: ApiDocument, operation: Part): { response: Part; schema: unknown; accept?: string } | undefined {
  const responses = partOf(operation.responses);
  const successes = Object.keys(responses).filter((status) => /^2/.test(status));
  for (const status of successes.length > 0 ? successes.sort() : ["default"]) {
    const response = document.resolved(responses[status]);
    const content = partOf(response.content);
    const produced = listOf(operation.produces ?? document.root.produces).map(wordOf);
    const types = response.schema ? (produced.length > 0 ? produced : ["*/*"]) : Object.keys(content);
    const schemaFor = (type: string): unknown => response.schema ?? partOf(content[type]).schema;
    const described = types.filter(schemaFor);
    const type = [/^application\/json/, /json(?!l|-seq|p)/, /^\*\/\*/]
      .map((wanted) => described.find((each) => wanted.test(each)))
      .find(Boolean);
    if (type) return { response, schema: schemaFor(type), accept: types.length > 1 && !type.includes("*") ? type : undefined };
  }
  return undefined;
}

/** The list in an answer, unless the answer is one thing that merely has lists, as an order has lines. */
function listIn(
  document: ApiDocument,
  path: string,
  members: readonly Member[],
  isPaged: boolean,
  itemName: string,
): Member | undefined {
  const noun = nounOf(path);
  const siblingsOf = (holder: Path): Member[] => members.filter((member) => member.path.slice(0, -1).join() === holder.join());
  const hasOwnId = (holder: Path): boolean =>
    siblingsOf(holder).some((member) => OWN_ID.test(squashed(member.path.at(-1) ?? "")));
  const isOfOne = /\}(?:\.\w+)?\/?$/.test(path.replace(/\.\{format\}$/, ""));
  const scored = members.flatMap((member) => {
    const item = member.shape.items && shapeOf(document, member.shape.items);
    if (!item || isScalar(item) || item.type === "array") return [];
    const keys = member.path.map(squashed);
    const [key = "", holder] = [keys.at(-1), member.path.slice(0, -1)];
    const isNamed =
      noun !== "" &&
      wordsOf(member.path.at(-1) ?? "")
        .map(singular)
        .join("")
        .replace(/list$/, "")
        .endsWith(noun);
    const isUsual = USUAL_KEY.test(key) || member.path.join() === itemName;
    if (keys.some((each) => ASIDE_KEY.test(each) && singular(each) !== noun)) return [];
    const isWrapped = holder.every(
      (each, index) => WRAPPER_KEY.test(squashed(each)) || siblingsOf(holder.slice(0, index)).length <= 3,
    );
    const isThing = hasOwnId(holder) || hasOwnId([]) || (isOfOne && siblingsOf(holder).length > 4);
    const isList = isPaged
      ? isWrapped || isUsual || isNamed
      : isThing
        ? !isOfOne && isWrapped && (isUsual || isNamed)
        : isWrapped;
    const score = Number(isUsual) * 4 + Number(isNamed) * 5 + Math.min(item.properties.size, 20) / 10 - holder.length * 3;
    return isList ? { member, score } : [];
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.member;
}

function endpointOf(document: ApiDocument, path: string, item: Part): Endpoint | undefined {
  const operation = partOf(item.get);
  const answer = jsonAnswerOf(document, operation);
  if (!answer) return undefined;
  const parameters = parametersOf(document, [item.parameters, operation.parameters]);
  const root = shapeOf(document, [answer.schema]);
  const members = root.items ? [] : membersOf(document, root, DEPTH);
  const tellsOfPages = ({ path: [key = "", deeper] }: Member): boolean =>
    !deeper && (nextness([key]) === 2 || isSureTotal(key) || (lastPageValue(key) === false && key !== "truncated"));
  const isPaged =
    members.some(tellsOfPages) ||
    parameters.some((each) => each.in === "query" && /page|offset|token/.test(roleOf(each.name) ?? ""));
  const itemName = wordOf(partOf(operation["x-ms-pageable"]).itemName);
  const list = root.items ? { path: [], shape: root } : listIn(document, path, members, isPaged, itemName);
  const record = list?.shape.items && shapeOf(document, list.shape.items);
  if (!list || !record || isScalar(record) || record.type === "array") return undefined;
  return {
    path,
    operation: { servers: item.servers, ...operation },
    parameters,
    responseHeaders: Object.keys(partOf(answer.response.headers)),
    accept: answer.accept,
    members,
    recordPath: list.path,
    record,
  };
}

export function endpointsOf(document: ApiDocument): Endpoint[] {
  const paths = Object.entries({ ...partOf(document.root.paths), ...partOf(document.root["x-ms-paths"]) });
  return paths.flatMap(([path, item]) => (path.startsWith("/") && endpointOf(document, path, document.resolved(item))) || []);
}
