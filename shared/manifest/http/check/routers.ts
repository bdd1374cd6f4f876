import type { CheckContext, Scopes } from "../../check/context.ts";
import { checkEither, checkFilter } from "../../check/records.ts";
import { itemsOf } from "../../check/shape.ts";
import type { Report } from "../../diagnostics.ts";
import type { ManifestDraft, NodeDraft, RouterDraft } from "./drafts.ts";
import { nodeNamed } from "./links.ts";
import { checkPagedRequest } from "./requests.ts";

type Nodes = NonNullable<ManifestDraft["nodes"]>;
type FilterDraft = NonNullable<Parameters<typeof checkFilter>[0]>;

const MAX_ROUTERS = 32;

/** Account ids and the values of a list are stored in tables, states and logs. */
export function checkNotSecret(name: string | undefined, context: CheckContext, report: Report): void {
  if (name !== undefined && context.parameters[name]?.secret) {
    report.error(`the parameter ${name} is secret, and these values are stored in the clear`, "use a parameter of their own");
  }
}

/** A parent's key is taken from its raw record, and names a partition in the child's rows, state and errors. */
function checkKeyNotHidden(key: string | readonly unknown[] | undefined, parent: NodeDraft | undefined, report: Report): void {
  const names = new Set([[key].flat().join(".").toLowerCase()]);
  for (const [step] of itemsOf(parent?.transformations, report)) {
    if (!("field" in step) || !names.has(step.field?.toLowerCase() ?? "")) continue;
    if (step.type === "rename" && step.to) names.add(step.to.toLowerCase());
    if (step.type !== "hash" && step.type !== "mask") continue;
    report.error(
      `the parent's ${step.field} is ${step.type}ed, and a key is stored in the clear with its children`,
      "use another key, or accept that by listing the parents with parent.request",
    );
    return;
  }
}

export function routersOf(node: NodeDraft | undefined): RouterDraft[] {
  return [node?.partitionRouter].flat().filter((router) => router !== undefined);
}

/** A child has the slices of its ancestors too. */
function sliceKeys(router: RouterDraft, nodes: Nodes): string[] {
  const keys: (string | undefined)[] = [];
  const lineage = new Set([router]);
  for (const each of lineage) {
    const { carry = [], node } = (each.type === "substream" && each.parent) || {};
    keys.push(each.partitionField, ...carry);
    for (const above of routersOf(nodeNamed(nodes, node))) lineage.add(above);
  }
  return keys.filter((key) => key !== undefined);
}

/** A node that bootstraps a feed is read with the feed's slice. */
function sliceOfFeeds(name: string, nodes: Nodes): string[] {
  const feeds = Object.values(nodes).filter(
    (node) => node?.incremental?.strategy === "token" && node.incremental.bootstrap?.node === name,
  );
  return feeds.flatMap(routersOf).flatMap((router) => sliceKeys(router, nodes));
}

function readsOnlyChanges(node: NodeDraft): boolean {
  return (
    node.incremental !== undefined || routersOf(node).some((router) => router.type === "substream" && router.parent?.changedOnly)
  );
}

/** Checks a node's routers, and gives the `stream_slice` that they make. */
export function checkRouters(
  name: string,
  node: NodeDraft,
  nodes: Nodes,
  scopes: Scopes,
  context: CheckContext,
  report: Report,
): Scopes {
  if (routersOf(node).length > MAX_ROUTERS) {
    report.error(`a node has at most ${MAX_ROUTERS} routers`);
    return { stream_slice: true };
  }
  const keys = sliceOfFeeds(name, nodes);
  const fields = new Set<string | undefined>();
  for (const [router, place] of itemsOf<RouterDraft>(node.partitionRouter, report)) {
    if (router.partitionField && fields.has(router.partitionField))
      place.at("partitionField").error("an earlier router has this name");
    fields.add(router.partitionField);
    const ofParents = { ...scopes, cursor: undefined, stream_slice: keys.length > 0 ? [...keys] : undefined };
    keys.push(...sliceKeys(router, nodes));
    if (router.type === "list") {
      checkEither(router, ["values", "valuesFromParameter"], place);
      if (router.values?.length === 0) place.at("values").error("cannot be empty");
      context.literal(router.values, place.at("values"), "name the parameter in valuesFromParameter");
      context.parameter(router.valuesFromParameter, place.at("valuesFromParameter"));
      checkNotSecret(router.valuesFromParameter, context, place.at("valuesFromParameter"));
    } else if (router.type === "substream" && router.parent) {
      const { parent } = router;
      checkEither(parent, ["node", "request"], place.at("parent"));
      checkPagedRequest(parent, ofParents, context, place.at("parent"));
      const filters = [
        ...itemsOf<FilterDraft>(parent.where, place.at("parent", "where")),
        ...itemsOf<FilterDraft>(router.recurseWhen, place.at("recurseWhen")),
      ];
      for (const [filter, at] of filters) checkFilter(filter, context, at);
      const parentNode = nodeNamed(nodes, parent.node);
      checkKeyNotHidden(parent.key, parentNode, place.at("parent", "key"));
      if (parent.changedOnly && (parent.request || (parentNode && !readsOnlyChanges(parentNode)))) {
        place.at("parent", "changedOnly").error("changedOnly needs a parent node that is incremental, or is itself changedOnly");
      }
      if (parent.batchSize && parent.carry?.length)
        place.at("parent", "carry").error("a batch has many parents, so it cannot carry one's values");
    }
  }
  if (report.isDamaged) return { stream_slice: true };
  return { stream_slice: keys.length > 0 ? keys : undefined };
}
