import type { Page } from "../core/page.ts";
import type { RowSpool } from "../core/row-spool.ts";
import type { Input, OperationName, Output } from "./groups.ts";

export type { Input, OperationName, Output };

interface CallOptions {
  readonly signal?: AbortSignal;
  /** In process, a query puts its rows here, and its answer has none. */
  readonly spool?: RowSpool;
}

/**
 * The API, for the command line, the terminal UI, the MCP server and the console: `inProcessClient` or `httpClient`.
 * A refusal is a `PenstockError`, and an `InvalidError` when it names fields. Data may hold `ExactNumber`s.
 */
export interface Client {
  call<N extends OperationName>(name: N, input: Input<N>, options?: CallOptions): Promise<Output<N>>;
}

export type ListName = { [N in OperationName]: Output<N> extends Page<unknown> ? N : never }[OperationName];
export type ListItem<N extends ListName> = Output<N> extends Page<infer T> ? T : never;

/** The items of a list, page after page. */
export async function* itemsOf<N extends ListName>(client: Client, name: N, input: Input<N>): AsyncGenerator<ListItem<N>> {
  for (let request = input; ; ) {
    const { items, next } = (await client.call(name, request)) as Page<ListItem<N>>;
    yield* items;
    if (next === undefined) return;
    request = Object.assign({}, input, { after: next });
  }
}
