import type { Command } from "commander";
import { RowSpool } from "../../shared/core/row-spool.ts";
import { examples } from "../define.ts";
import { readText } from "../input/files.ts";
import { printRows } from "../output/print.ts";
import { type Session, withSession } from "../session.ts";

async function query({ client, format }: Session, sql: string): Promise<void> {
  const spool = new RowSpool();
  const { columns, rows } = await client.call("query", { sql: sql === "-" ? await readText("-") : sql }, { spool });
  const headers = columns.map(({ name }) => name);
  await printRows(format, headers, () => (rows.length > 0 ? [rows] : spool.batches())).finally(spool.body.dispose);
}

export function define(command: Command): void {
  command
    .description("Run one SELECT, in DuckDB's SQL, over tables named <connection>.<table>.")
    .argument("<sql>", "the query, or - for stdin")
    .action(withSession(query));
  examples(command, [
    'query "select status, count(*) from shop.orders group by all"',
    'query "select * from shop.orders" -o csv > orders.csv',
    "query - -o json < report.sql",
  ]);
}
