import { isSureTotal, lastPageValue, nextness, type Path, type Role, roleOf, squashed } from "../../sources/http/paging/names.ts";
import type { Written } from "../built.ts";
import { byNextUrl, failWhenMore } from "../written-paging.ts";
import { listOf, partOf, wordOf } from "./document.ts";
import type { Endpoint, Parameter } from "./endpoints.ts";
import type { Member } from "./schema.ts";

export interface DeclaredPaging {
  readonly pagination?: Written;
  readonly errorHandler?: Written;
  /** The parameter that the engine fills. */
  readonly filled?: Parameter;
  /** The largest page that the document allows. */
  readonly size?: { readonly parameter: Parameter; readonly value: number };
  /** What the document leaves open. */
  readonly doubt?: string;
  /** It is paged in a way that could not be worked out, and nothing in an answer would show that a page was missed. */
  readonly isUnsafe?: boolean;
}

const MAX_PAGE_SIZE = 1000;
/** The grammar wants a size beside an offset. It is not sent, and the offset grows by the rows received. */
const NOMINAL_PAGE_SIZE = 100;
const AFTER_KEY = /^(?:startingafter|afterid|sinceid|startafter)$/;
const NAMES_A_URL = /url|uri|link|href|path/i;
const FROM_ZERO =
  /zero[- ]?(?:based|index)|\b0[- ](?:based|index)|(?:start(?:s|ing)?|begin(?:s|ning)?) (?:at|from|with) (?:0|zero)\b/i;
const FROM_ONE = /\b(?:1|one)[- ](?:based|index)|(?:start(?:s|ing)?|begin(?:s|ning)?) (?:at|from|with) (?:1|one)\b/i;

const keyOf = ({ path }: Member): string => path.at(-1) ?? "";
const isWhole = ({ schema }: Parameter): boolean => schema.type === "integer" || schema.type === "number";

/** Whether the document says that a count starts at 0 or at 1. */
function firstOf({ schema, description }: Parameter): number | undefined {
  const stated = [schema.default, schema.minimum]
    .map((value) => Number(value ?? Number.NaN))
    .find((value) => value === 0 || value === 1);
  return FROM_ZERO.test(description) ? 0 : FROM_ONE.test(description) ? 1 : stated;
}

class Declared {
  readonly endpoint: Endpoint;
  /** Single values of the answer, outside its records. */
  readonly values: readonly Member[];
  readonly nexts: readonly Member[];
  readonly flag?: { readonly path: Path; readonly equals: boolean };
  readonly totalPath?: Path;

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
    this.values = endpoint.members.filter(({ shape }) => shape.properties.size === 0 && !shape.items && shape.type !== "object");
    const nexts = this.values.filter(({ path, shape }) => nextness(path) > 0 && shape.type !== "boolean");
    this.nexts = nexts.sort((a, b) => nextness(b.path) - nextness(a.path));
    const flag = this.values.find((member) => member.shape.type === "boolean" && lastPageValue(keyOf(member)) !== undefined);
    this.flag = flag && { path: flag.path, equals: lastPageValue(keyOf(flag)) === true };
    this.totalPath = this.values.find((member) => member.path.length <= 3 && isSureTotal(keyOf(member)))?.path;
  }

  /** `from`, `start` and their like count records only if they are numbers, and are not said to be times. */
  parameter(role: Role): Parameter | undefined {
    const isVague = ({ name }: Parameter): boolean => /^(?:from|start|p|position|count|max|rows|size|first)$/i.test(name);
    const isTime = ({ description, schema }: Parameter): boolean =>
      /date|time|epoch|year/i.test(description + wordOf(schema.format));
    const fits = (each: Parameter): boolean => {
      if (role === "token") return !(/^after$/i.test(each.name) && isTime(each));
      return isVague(each) ? isWhole(each) && !isTime(each) : each.schema.type !== "boolean" && each.schema.type !== "object";
    };
    const named = this.endpoint.parameters.filter(
      (each) => /^(?:query|header)$/.test(each.in) && roleOf(each.name) === role && fits(each),
    );
    return named.find((each) => !isVague(each)) ?? named[0];
  }

  size(): DeclaredPaging["size"] {
    const parameter = this.parameter("size");
    const most = Number(parameter?.schema.maximum) - Number(parameter?.schema.exclusiveMaximum === true);
    const isUsable = parameter && Number.isInteger(most) && most > 0 && listOf(parameter.schema.enum).length === 0;
    return isUsable ? { parameter, value: Math.min(most, MAX_PAGE_SIZE) } : undefined;
  }

  sent(filled: Parameter, shorthand: string, pagination: Written): DeclaredPaging {
    const place = filled.in === "query" ? { [shorthand]: filled.name } : { inject: { into: "header", name: filled.name } };
    return { filled, pagination: { type: pagination.type, ...place, ...pagination, stopCondition: this.flag } };
  }

  byLink(): DeclaredPaging | undefined {
    const named = wordOf(partOf(this.endpoint.operation["x-ms-pageable"]).nextLinkName);
    const isUrl = (member: Member): boolean =>
      NAMES_A_URL.test(member.path.join() + (member.shape.format ?? "")) && member.shape.type !== "integer";
    const path = named ? [named] : this.nexts.find((member) => nextness(member.path) === 2 && isUrl(member))?.path;
    if (path) return { pagination: byNextUrl(path) };
    return this.endpoint.responseHeaders.some((name) => /^link$/i.test(name))
      ? { pagination: { preset: "linkHeader" } }
      : undefined;
  }

  byToken(): DeclaredPaging | undefined {
    const { parameters, responseHeaders, record } = this.endpoint;
    const bare = (name: string): string => squashed(name).replace(/^x?(?:next)?/, "");
    for (const next of this.nexts) {
      const sameName = parameters.find(
        ({ name, schema }) =>
          bare(name) === bare(keyOf(next)) &&
          schema.type === next.shape.type &&
          !(isWhole({ schema } as Parameter) && roleOf(name)),
      );
      const filled = sameName?.in === "query" ? sameName : this.parameter("token");
      if (filled) return this.sent(filled, "cursorParam", { type: "cursor", cursor: { from: "body", path: next.path } });
    }
    const [filled, header] = [
      this.parameter("token"),
      responseHeaders.find((name) => nextness([name.replace(/^x-(?:ms-)?/i, "")])),
    ];
    if (filled && header) return this.sent(filled, "cursorParam", { type: "cursor", cursor: { from: "header", header } });
    const after = parameters.find((each) => each.in === "query" && AFTER_KEY.test(squashed(each.name)));
    if (!after || !record.properties.has("id") || this.parameter("page") || this.parameter("offset")) return undefined;
    return this.sent(after, "cursorParam", { type: "cursor", cursor: { from: "lastRecord", path: ["id"] } });
  }

  byNumber(): DeclaredPaging | undefined {
    const [offset, page] = [this.parameter("offset"), this.parameter("page")];
    const { totalPath } = this;
    if (offset && firstOf(offset) !== 1) {
      const pageSize = this.size()?.value ?? (Math.floor(Number(this.parameter("size")?.schema.default)) || NOMINAL_PAGE_SIZE);
      return this.sent(offset, "offsetParam", { type: "offset", pageSize: Math.max(1, pageSize), totalPath });
    }
    if (page) {
      const startPage = firstOf(page);
      const doubt =
        startPage === undefined
          ? `The document does not say whether ${page.name} counts from 0 or from 1. If from 0, set startPage.`
          : undefined;
      return { ...this.sent(page, "pageParam", { type: "page", startPage, totalPath }), doubt };
    }
    if (!offset) return undefined;
    // With a total, an offset that is one behind would stop one record early.
    const doubt = `${offset.name} counts from 1, and a run starts at 0: the API may refuse that, or give one record twice.`;
    return { ...this.sent(offset, "offsetParam", { type: "offset", pageSize: this.size()?.value ?? NOMINAL_PAGE_SIZE }), doubt };
  }

  /** A `next` with no parameter to take it can only be a URL. */
  byBareNext(): DeclaredPaging | undefined {
    const next = this.nexts.find((member) => /^next(?:page)?$/.test(squashed(keyOf(member))) && member.shape.type !== "integer");
    return next && { pagination: byNextUrl(next.path), doubt: `${next.path.join(".")} is taken for the next page's URL.` };
  }

  unknown(): DeclaredPaging {
    const [token, size] = [this.parameter("token"), this.parameter("size")];
    const sign = this.flag?.path ?? this.nexts.find(({ path }) => nextness(path) === 2)?.path;
    if (sign) {
      const doubt = `${sign.join(".")} tells of more pages, but not how to ask for them. A run fails if there are any.`;
      return { errorHandler: failWhenMore(sign, this.flag?.equals), doubt };
    }
    if (token)
      return {
        isUnsafe: true,
        doubt: `It is paged by ${token.name}, but the document does not say where that comes from. Add its pagination, and remove optIn.`,
      };
    if (!size) return {};
    const doubt = `It takes ${size.name} and declares no paging, so it may give only part of the list.`;
    return this.totalPath
      ? { pagination: { preset: "linkHeader", totalPath: this.totalPath }, doubt: `${doubt} A run then fails.` }
      : { doubt };
  }
}

export function pagingOf(endpoint: Endpoint): DeclaredPaging {
  const declared = new Declared(endpoint);
  const paging = declared.byLink() ?? declared.byToken() ?? declared.byNumber() ?? declared.byBareNext() ?? declared.unknown();
  return { ...paging, size: declared.size() };
}
