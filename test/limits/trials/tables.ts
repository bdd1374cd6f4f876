import { expect, onTestFinished, vi } from "vitest";
import { operator } from "../../../shared/access/principal.ts";
import { askableTables } from "../../../shared/builder/ask/askable.ts";
import { connectionsPartition } from "../../../shared/connections/stored.ts";
import { childrenOf } from "../../../shared/runs/deal.ts";
import { untilCommitted } from "../../../shared/tables/commit.ts";
import { runQuery } from "../../../shared/tables/query.ts";
import { withSession } from "../../../shared/tables/session.ts";
import { Control, hello, scoped } from "../../support/control.ts";
import { connection } from "../../support/documents.ts";
import { testPlatform } from "../../support/platform.ts";
import { failureAfter, KB, MB, SECOND, times } from "../trial.ts";

async function withScopedTable(t) {
  await t.apply(hello("acme"), scoped(connection("shop", { connector: "acme" }), "sales"));
  await t.accepts("run", "shop");
}

export default {
  "Tasks in a row, each opened by the one before"(_, most) {
    const below = (depth) => childrenOf({ id: `0000.${depth}.a` }, [{ kind: "read" }]);
    expect(below(most - 1)).toHaveLength(1);
    expect(() => below(most)).toThrow(`${most} tasks in a row, which is the limit`);
  },

  async "Memory of a process's loads"(t, megabytes, gigabytes) {
    const limits = [];
    const tooWide = async (session) => {
      const [{ bytes }] = await session.rows("SELECT parse_formatted_bytes(current_setting('memory_limit'))::DOUBLE AS bytes");
      limits.push(bytes);
      await session.run(`SET memory_limit = '50MB'`); // So that it runs out sooner.
      await session.rows("SELECT len(list(range)) FROM range(100000000)");
    };
    await expect(withSession(t.dir, tooWide)).rejects.toThrow(`do not fit in ${gigabytes}GB of memory`);
    expect([limits[0] / (megabytes * 1e6), limits[1] / (gigabytes * 1e9)]).toEqual(times(2, () => expect.closeTo(1, 0.8)));
  },

  async "Commits lost in a row to other writers"(_, most) {
    const random = vi.spyOn(Math, "random").mockReturnValue(0);
    onTestFinished(() => random.mockRestore());
    const losing = (count) => untilCommitted("shop.items", async () => (count-- > 0 ? undefined : "committed"));
    expect(await losing(most - 1)).toBe("committed");
    await expect(losing(most)).rejects.toThrow(`${most} times in a row`);
  },

  async "A query's text"(t, most, tokens, depth) {
    await t.rejects("POST /query", { sql: `select 1${",1".repeat(tokens / 2)}` }, `at most ${tokens} words`);
    await t.rejects("POST /query", { sql: `select ${"(".repeat(depth + 1)}` }, `nested at most ${depth} deep`);
    await t.answers("POST /query", { sql: `select '${"(".repeat(depth + 1)}'` });
    await t.answers("POST /query", { sql: "select 1".padEnd(most) });
    await t.rejects("POST /query", { sql: "select 1".padEnd(most + 1) }, `at most ${most} characters`);
  },

  async "Its time"(_, seconds) {
    const sql = "select count(*) from range(1000000000000) where range % 7 = 9";
    const query = () => runQuery(testPlatform(), { project: "default", sql });
    expect(await failureAfter(seconds * SECOND, query, () => vi.getTimerCount() > 0)).toContain(`limit of ${seconds} seconds`);
  },

  async "Its memory and disk"(t, memory, disk) {
    t.cap({ megabytes: 1.5 * memory * KB, seconds: 30 });
    const words = `more than ${memory}GB of memory and ${disk}GB of disk`;
    await t.refuses(words, "query", "select len(list(range)) from range(1000000000)");
  },

  async "A list from `range`, `generate_series` or `list_resize`; a text from `repeat`, `lpad` or `rpad`"(t, items, characters) {
    const seconds = "generate_series(timestamp '2000-01-01', timestamp '2000-01-01' + to_seconds(SIZE), interval 1 second)";
    const lists = ["range(SIZE)", seconds, "list_resize([1], SIZE)"].map((call) => [call, items, "items"]);
    const texts = ["repeat('a', SIZE)", "lpad('', SIZE, 'a')", "rpad('', SIZE, 'a')"].map((call) => [
      call,
      characters,
      "characters",
    ]);
    for (const [call, most, unit] of [...lists, ...texts]) {
      const query = (size) => ({ sql: `select len(${call.replace("SIZE", size)})` });
      await t.answers("POST /query", query(most));
      for (const size of [most + 1, 2e9]) await t.rejects("POST /query", query(size), `limit of ${most} ${unit}`);
    }
  },

  async "Its answer"(t, rows, megabytes) {
    t.cap({ megabytes: 1536, seconds: 30 });
    await t.answers("POST /query", { sql: `from range(${rows})` });
    await t.rejects("POST /query", { sql: `from range(${rows + 1})`, maxRows: 2 * rows }, `more than ${rows} rows`);
    for (const [count, size] of [
      [megabytes * KB + 1, KB],
      [megabytes + 1, MB],
    ]) {
      await t.refuses(`more than ${megabytes} MB`, "query", `select repeat((range % 10)::text, ${size}) from range(${count})`);
    }
  },

  async "A search's text, or a question"(t, most) {
    await t.rejects("POST /search", { text: "a".repeat(most + 1) }, `at most ${most} characters`);
    await t.rejects("POST /ask", { question: "a".repeat(most + 1) }, `at most ${most} characters`);
  },

  async "Different words in a search"(t, most) {
    await withScopedTable(t);
    const words = (count) => times(count, (index) => `word${index}`).join(" ");
    await t.accepts("search", words(most));
    await t.refuses(`to ${most} different words`, "search", words(most + 1));
  },

  "Rows that a search gives": (t, _, most) => t.rejects("POST /search", { text: "a", limit: most + 1 }, `at most ${most}`),

  async "What is looked in without `--connection`"(_, tables, connections) {
    const control = new Control();
    await control.apply(hello("acme"), scoped(connection("shop", { connector: "acme" }), "sales"));
    const look = (count) =>
      askableTables({ ...control.platform, catalog: { list: async () => times(count, () => ({})) } }, operator());
    expect(await look(tables)).toHaveLength(tables);
    await expect(look(tables + 1)).rejects.toThrow(`over ${tables} tables`);
    for (const sk of times(connections, (index) => `c${index}`))
      await control.platform.store.put({ pk: connectionsPartition("default"), sk }, {});
    await expect(look(1)).rejects.toThrow(`over ${connections} connections`);
  },
};
