import { PenstockError } from "../../core/errors.ts";
import { textOf } from "../../core/exact.ts";
import { childOf, valueAt } from "../../core/paths.ts";
import type { FieldsFrom, HttpNode } from "../../manifest/http/manifest.ts";
import { MAX_FIELDS } from "../../manifest/limits.ts";
import type { FieldSpec } from "../../manifest/records.ts";

import type { Context } from "../source.ts";
import { accountsOf } from "./accounts.ts";
import type { Client } from "./client/types.ts";
import type { Connector } from "./connector.ts";
import { pagesOf, startOf } from "./paging/pages.ts";
import { Walk } from "./paging/walk.ts";

function checkCount(fields: number, node: string): void {
  if (fields <= MAX_FIELDS) return;
  throw new PenstockError(
    "resource_exhausted",
    `With those that ${node} lists, the node has more than ${MAX_FIELDS} fields, which is the limit. Give ${node} a recordFilter.`,
  );
}

/** The fields that the API itself lists for an account. */
async function listedFields(
  connector: Connector,
  client: Client,
  { node, namePath, typePath, typeMap, dataPath }: FieldsFrom,
  account: string | undefined,
  context: Context,
): Promise<[string, FieldSpec][]> {
  const stream = connector.stream(node);
  const { spec } = stream;
  const isLive = stream.liveTest(connector.parameters);
  const fields: [string, FieldSpec][] = [];
  function take(records: unknown[]): undefined {
    for (const record of records.filter(isLive)) {
      const name = textOf(valueAt(record, namePath));
      const mapped = typePath && (childOf(typeMap, textOf(valueAt(record, typePath))) as FieldSpec["type"] | undefined);
      fields.push([name, { type: mapped ?? "string", dataPath: [...dataPath, name] }]);
    }
    checkCount(fields.length, node);
  }
  const call = { node: spec, request: spec.request, scope: { account: { id: account } }, selector: spec.recordSelector };
  const pages = pagesOf(call, spec.pagination);
  const ending = await new Walk(client, pages, startOf(pages), { take, reached() {}, torn() {} }, context).run();
  if (ending.kind !== "done") throw new PenstockError("source_failed", `${ending.reason}, so ${node} cannot list the fields.`);
  const named = fields.filter(([name]) => name !== "");
  if (named.length > 0 || fields.length === 0) return named;
  throw new PenstockError(
    "source_failed",
    `No record of ${node} has a name at ${namePath.join(".")}. Check fieldsFrom.namePath.`,
  );
}

export interface Fields {
  readonly fields: HttpNode["fields"];
  /** Why an account's fields are not known. It must not be read, as its rows would lack them. */
  failureFor(account: string | undefined): string | undefined;
}

/** A node's declared fields, and then those that the API lists in any of the accounts. */
export async function fieldsOf(connector: Connector, client: Client, spec: HttpNode, context: Context): Promise<Fields> {
  const { fieldsFrom } = spec;
  if (!fieldsFrom) return { fields: spec.fields, failureFor: () => undefined };
  const entries = Object.entries(spec.fields ?? {});
  const failures = new Map<string | undefined, string>();
  const isPerAccount = connector.stream(fieldsFrom.node).usesAccount;
  for (const account of isPerAccount ? await accountsOf(connector) : [undefined]) {
    try {
      for (const entry of await listedFields(connector, client, fieldsFrom, account, context)) entries.push(entry);
    } catch (error) {
      if (!(error instanceof PenstockError)) throw error;
      failures.set(account, error.message);
    }
  }
  const taken = new Set<string>();
  const isNew = ([name]: [string, FieldSpec]): boolean => taken.size < taken.add(name.toLowerCase()).size;
  const distinct = entries.filter(isNew);
  checkCount(distinct.length, fieldsFrom.node);
  return {
    fields: Object.fromEntries(distinct),
    failureFor: (account) => (isPerAccount && account !== undefined ? failures.get(account) : [...failures.values()][0]),
  };
}
