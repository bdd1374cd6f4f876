import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { range } from "../../support/documents.ts";
import { eventually, sandboxed } from "../../support/sandbox.ts";

const spilled = (t) => readdirSync(t.home, { recursive: true }).filter((name) => /body-/.test(name));

test(
  "an answer of many batches prints as one, in each format",
  sandboxed(async (t) => {
    const sql = "select range as n, if(range = 4999, 'the widest', 'é') as text, 'x' as last from range(5000)";
    const rows = range(0, 4999).map((n) => ({ n, text: n === 4999 ? "the widest" : "é", last: "x" }));
    const printed = async (format, query = sql) => (await t.cli("query", query, "-o", format)).stdout;
    expect(await printed("json")).toBe(`${JSON.stringify(rows, null, 2)}\n`);
    expect(parse(await printed("yaml"))).toEqual(rows);
    expect(await printed("csv")).toBe(`n,text,last\n${rows.map((row) => `${Object.values(row)}\n`).join("")}`);
    expect((await printed("table")).split("\n").slice(0, 2)).toEqual(["   n  text        last", "   0  é           x"]);
    expect(await printed("json", `${sql} where false`)).toBe("[]\n");
    expect(await printed("csv", "select if(range < 9000, 1, error('late')) from range(9999)")).toBe("");
  }),
);

test(
  "a server keeps a large answer on disk only until it is sent, or its caller has gone",
  sandboxed(async (t) => {
    const { url, token } = await t.serve();
    const body = JSON.stringify({ sql: "select range, repeat('é', 1000) from range(20000)" });
    const ask = () => fetch(`${url}/v1/query`, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
    const { rows } = await (await ask()).json();
    expect(rows.filter(([n, text], at) => n === at && text === "é".repeat(1000))).toHaveLength(20_000);
    await eventually(() => spilled(t).length === 0);
    const unread = await ask();
    expect(spilled(t)).toHaveLength(1);
    await unread.body.cancel();
    await eventually(() => spilled(t).length === 0);
  }),
);
