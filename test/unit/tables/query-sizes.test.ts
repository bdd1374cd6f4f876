import { expect, test } from "vitest";
import { runQuery } from "../../../shared/tables/query.ts";
import { withSession } from "../../../shared/tables/session.ts";
import { testFolder, testPlatform } from "../../support/platform.ts";

test.each([
  "select range(3), generate_series(1, 3), range(5, 1, -2), range(1, 2, 0), range(null), unnest(range(2)) from range(1), repeat('a', 1) r",
  "select repeat('ab', 2), repeat([1], 2), 'a'.repeat(2), lpad('1', 3, '0'), rpad('1', 3, '0'), list_resize([1], 2), array_resize([1], 2, 5)",
  "select generate_series(min(d), max(d), interval 1 day), range((select min(d)), max(d), interval 1 month) from (select date '2020-01-01' d)",
  "select range('2020-01-01', date '2020-01-03', '1 day'), range(timestamptz '2020-01-01', '2020-01-02', interval 12 hour), range(1, 3, 1::utinyint)",
  "select list_transform([1, 2], lambda x: range(x)), range(count(*) over ()), len(range((random() * 3)::int)) < 9",
])("functions whose size is checked give what DuckDB's own give: %s", async (sql) => {
  const [own] = await withSession(testFolder(), (session) => session.rows(sql));
  const { columns, rows } = await runQuery(testPlatform(), { project: "default", sql });
  expect(Object.fromEntries(columns.map(({ name }, index) => [name, rows[0][index]]))).toEqual(own);
});
