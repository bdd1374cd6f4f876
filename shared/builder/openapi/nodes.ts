import { textOf } from "../../core/exact.ts";
import { headerName } from "../../manifest/http/request.ts";
import { parametersIn } from "../../manifest/templates.ts";
import { squashed } from "../../sources/http/paging/names.ts";
import { literal, type Written } from "../built.ts";
import { isCredentialName } from "../credentials.ts";
import { snakeName, takeName } from "../names.ts";
import { ownBaseUrl } from "./access.ts";
import { type ApiDocument, listOf, wordOf } from "./document.ts";
import { type Endpoint, nounOf, type Parameter } from "./endpoints.ts";
import { type DeclaredPaging, pagingOf } from "./paging.ts";
import { PATH_PARAMETER, type Parent } from "./parents.ts";
import { fieldsOf } from "./schema.ts";
import { type Settings, summaryOf } from "./settings.ts";

export interface ImportedNode {
  readonly name: string;
  readonly spec: Written;
  readonly doubts: readonly string[];
  /** The parameters without which it cannot run, with those of its ancestors. */
  readonly needs: readonly string[];
  readonly isUnsafe: boolean;
  /** What stands for each of its path's parameters, in order. */
  readonly fills: readonly string[];
  /** The values that its ancestors give it. */
  readonly slices: readonly string[];
}

const KEYS = ["id", "uuid", "guid", "sid", "gid"];
const NOT_A_NOUN = /^(?:v\d.*|api|rest|\d.*|providers|list)$/i;
const SENT_ANYWAY = /^(?:accept|content-type|content-length|host|user-agent)$/i;

/** Ever longer names, from the path's last word backwards. */
function namesFor(path: string): [string, ...string[]] {
  const segments = path
    .replace(/[#?].*|\.json\b/g, "")
    .replace(PATH_PARAMETER, "")
    .split("/");
  const words = segments.filter((segment) => squashed(segment) !== "" && !NOT_A_NOUN.test(segment));
  const names = [1, 2, 3].map((count) => snakeName(words.slice(-count).join(" "), "records"));
  const last = Array.from(path.matchAll(PATH_PARAMETER)).at(-1)?.[1];
  return [names[0] ?? "", ...names.slice(1), ...(last ? [snakeName(`${names[0]} by ${last}`, "")] : [])];
}

/** Makes the nodes of a document. A parent must be made before its children. */
export class NodeMaker {
  readonly #document: ApiDocument;
  readonly #settings: Settings;
  /** The names of the headers and query parameters that authentication fills. */
  readonly #signed: ReadonlySet<string>;
  readonly #made = new Map<Endpoint, ImportedNode>();
  readonly #taken = new Set<string>();

  constructor(document: ApiDocument, settings: Settings, signed: ReadonlySet<string>) {
    this.#document = document;
    this.#settings = settings;
    this.#signed = signed;
  }

  /** The value that the document gives a parameter, or else a setting for the user to give. */
  #valueOf({ name, description, schema }: Parameter, wish = name): string {
    const isSecret = isCredentialName(name) || /(?:api[_-]?key|token|secret|password)$/i.test(name);
    const choices = listOf(schema.enum);
    const stated =
      choices.length === 1 ? choices[0] : (schema.const ?? schema.default ?? choices.find((choice) => choice === "json"));
    const isPlain = ["string", "number", "boolean"].includes(typeof stated) && stated !== "";
    return isPlain && !isSecret ? literal(textOf(stated)) : this.#settings.template(wish, description, isSecret);
  }

  #request(endpoint: Endpoint, paging: DeclaredPaging, inherited: readonly string[]): { request: Written; fills: string[] } {
    const [, path = "", query = ""] = /^([^?#]*)(?:\?([^#]*))?/.exec(endpoint.path) ?? [];
    const fills = [...inherited];
    let count = 0;
    const filled = path.replace(/\{([^{}]+)\}|[{}]/g, (written, name: string | undefined, at: number) => {
      if (name === undefined) return encodeURIComponent(written);
      const declared = endpoint.parameters.find((each) => each.in === "path" && each.name === name);
      // Every resource calls its own key `id`.
      const wish = /^(?:id|name|key|uuid|slug|parent)$/i.test(name)
        ? `${nounOf(path.slice(0, at)) || nounOf(path)} ${name}`
        : name;
      fills[count] ??= this.#valueOf(declared ?? { name, in: "path", required: true, description: "", schema: {} }, wish);
      return fills[count++] ?? "";
    });
    const fixed = [...new URLSearchParams(query)].filter(([name, value]) => name !== "" && !/[{}]/.test(name + value));
    const values = { query: new Map<string, unknown>(fixed), header: new Map<string, unknown>() };
    if (endpoint.accept) values.header.set("Accept", literal(endpoint.accept));
    for (const parameter of endpoint.parameters) {
      const { name, in: place } = parameter;
      if ((place !== "query" && place !== "header") || parameter === paging.filled || this.#signed.has(name.toLowerCase()))
        continue;
      if (place === "header" && (SENT_ANYWAY.test(name) || !headerName.safeParse(name).success)) continue;
      if (parameter === paging.size?.parameter) values[place].set(name, paging.size.value);
      else if (parameter.required) values[place].set(name, this.#valueOf(parameter));
    }
    const [queryParameters, headers] = [values.query, values.header].map((map) =>
      map.size > 0 ? Object.fromEntries(map) : undefined,
    );
    return { request: { path: filled, queryParameters, headers }, fills };
  }

  /** A child's id may be unique only under its parent, so each ancestor's value is a column, and part of the key. */
  #columns(endpoint: Endpoint, slices: readonly string[]): Written {
    const own = fieldsOf(this.#document, endpoint.record);
    const taken = new Set(Object.keys(own).map((name) => name.toLowerCase()));
    const added = slices.map((slice) => ({
      type: "add",
      field: takeName(taken, slice, `parent_${slice}`),
      value: `{{ stream_slice.${slice} }}`,
    }));
    const isKey = (wanted: string, name: string): boolean =>
      squashed(name) === wanted && /string|integer/.test(String(own[name]?.type));
    const [key] = KEYS.flatMap((wanted) => Object.keys(own).filter((name) => isKey(wanted, name)));
    const fields = { ...Object.fromEntries(added.map(({ field }) => [field, { type: "string" }])), ...own };
    return {
      transformations: added.length > 0 ? added : undefined,
      uniqueKeys: key && [...added.map(({ field }) => field), key],
      fields: endpoint.record.properties.size > 0 ? fields : undefined,
    };
  }

  make(endpoint: Endpoint, link: Parent | undefined, baseUrl: string | undefined): ImportedNode {
    const parent = link && this.#made.get(link.endpoint);
    const paging = pagingOf(endpoint);
    const doubts = paging.doubt ? [paging.doubt] : [];
    const slices = [...(parent?.slices ?? [])];
    const inherited: string[] = [];
    let partitionRouter: Written | undefined;
    if (parent) {
      const noun = nounOf(link.endpoint.path);
      const wish = snakeName(squashed(link.parameter).startsWith(noun) ? link.parameter : `${noun} ${link.key}`, "key");
      const partitionField = takeName(new Set(slices), wish);
      slices.push(partitionField);
      inherited.push(...parent.fills.slice(0, link.depth), `{{ stream_slice.${partitionField} }}`);
      partitionRouter = {
        type: "substream",
        parent: { node: parent.name, key: link.key.includes(".") ? [link.key] : link.key },
        partitionField,
      };
      if (link.isGuess) doubts.push(`${link.parameter} is taken to be the ${link.key} of ${parent.name}.`);
    }
    const { request, fills } = this.#request(endpoint, paging, inherited);
    const ownUrl = baseUrl && ownBaseUrl(endpoint);
    const spec = {
      overview: summaryOf(wordOf(endpoint.operation.summary) || wordOf(endpoint.operation.description)),
      baseUrl: ownUrl === baseUrl ? undefined : ownUrl,
      request,
      partitionRouter,
      recordSelector: { recordPath: endpoint.recordPath },
      pagination: paging.pagination,
      errorHandler: paging.errorHandler,
      ...this.#columns(endpoint, slices),
    };
    const needs = [...new Set([...(parent?.needs ?? []), ...parametersIn(request)])];
    const isUnsafe = Boolean(paging.isUnsafe || parent?.isUnsafe);
    const node = { name: takeName(this.#taken, ...namesFor(endpoint.path)), spec, doubts, needs, isUnsafe, fills, slices };
    this.#made.set(endpoint, node);
    return node;
  }
}
