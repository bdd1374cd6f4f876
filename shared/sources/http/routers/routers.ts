import { PenstockError } from "../../../core/errors.ts";
import { textOf } from "../../../core/exact.ts";
import { digest } from "../../../core/json.ts";
import { childOf, valueAtDotted } from "../../../core/paths.ts";
import type { PartitionRouter } from "../../../manifest/http/manifest.ts";
import type { Connector } from "../connector.ts";
import { NO_PARTITION } from "../strategies/strategy.ts";
import type { Stream } from "../stream.ts";
import { type ParentsWork, type RecordsWork, type Route, routeOf, type Slice, trackBelow } from "../work.ts";

export type Leaf = RecordsWork | ParentsWork;

type Router<Spec> = (connector: Connector, router: Spec, route: Route) => Leaf[];

/** The most requests that one list of parents, or one product of lists, may give. */
const MOST_PARTITIONS = 2_000_000;

const LONGEST_PARTITION = 200;

export function checkPartitions(count: number, node: string): void {
  if (count <= MOST_PARTITIONS) return;
  throw new PenstockError(
    "resource_exhausted",
    `The routers of ${node} give more than ${MOST_PARTITIONS} partitions. Filter the parents, or divide them among accounts.`,
  );
}

export function nextRoute(route: Route, values: Slice): Route {
  return { ...route, step: route.step + 1, slice: { ...route.slice, ...values } };
}

function valuesOf(
  connector: Connector,
  { values, valuesFromParameter = "" }: Extract<PartitionRouter, { type: "list" }>,
): Set<string> {
  const given = textOf(childOf(connector.parameters, valuesFromParameter)).split(",");
  const distinct = new Set(values ?? given.map((value) => value.trim()).filter((value) => value !== ""));
  if (distinct.size > 0) return distinct;
  throw new PenstockError("invalid_argument", `The parameter ${valuesFromParameter} is empty. Give it at least one value.`);
}

/** Of the lists that stand in a row from this step on. */
function productOfLists(connector: Connector, routers: readonly PartitionRouter[], step: number): number {
  const router = routers[step];
  return router?.type === "list" ? valuesOf(connector, router).size * productOfLists(connector, routers, step + 1) : 1;
}

const ROUTERS: { [Type in PartitionRouter["type"]]: Router<Extract<PartitionRouter, { type: Type }>> } = {
  list(connector, router, route) {
    const { routers } = connector.stream(route.node);
    if (routers[route.step - 1]?.type !== "list") checkPartitions(productOfLists(connector, routers, route.step), route.node);
    const { partitionField } = router;
    const distinct = valuesOf(connector, router);
    const listed = [...(route.listed ?? []), partitionField];
    return [...distinct].flatMap((value, index) => {
      const leaves = expand(connector, { ...nextRoute(route, { [partitionField]: value }), listed });
      if (index === 0) checkPartitions(leaves.length * distinct.size, route.node);
      return leaves;
    });
  },
  substream(connector, { parent }, route) {
    if (parent.node === undefined) return [{ kind: "parents", route }];
    return expand(connector, routeOf(parent.node, trackBelow(route.track, parent.node), route));
  },
};

/** The work that a route needs next: its records if every router has given a value, and otherwise its parents. */
export function expand(connector: Connector, route: Route): Leaf[] {
  const router = connector.stream(route.node).routers[route.step];
  return router ? ROUTERS[router.type](connector, router as never, route) : [{ kind: "records", route }];
}

/** Names the requests that a slice leads to, in state and in the table. */
export function partitionOf({ identity }: Stream, slice: Slice): string {
  const values = identity.map((name) => textOf(valueAtDotted(slice, name)));
  const text = values.length > 1 ? JSON.stringify(values) : (values[0] ?? NO_PARTITION);
  return text.length > LONGEST_PARTITION ? digest(text) : text;
}

/** The same for two routes of a unit that would make the same requests for the same end. */
export function nameOf(connector: Connector, { node, track, step, slice, use }: Route): string {
  const own = `${track} ${step} ${partitionOf(connector.stream(node), slice)}`;
  return typeof use === "object" ? JSON.stringify([own, nameOf(connector, use)]) : own;
}
