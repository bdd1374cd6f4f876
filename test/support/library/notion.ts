import { reply } from "../sandbox.ts";
import { by, DAY, MINUTE, many, pageOf, unknownKey } from "./kit.ts";

const failure = (status, code, message) => reply(status, { object: "error", status, code, message });
const minute = (ms = 0) => new Date(Math.floor((Date.now() - ms) / MINUTE) * MINUTE);
const text = (plain_text) => [{ type: "text", plain_text }];
const under = (type, id) => ({ type, [type]: id });
const made = (object, id, parent, age) => ({
  ...{ object, id, parent, created_time: minute(900 * DAY), last_edited_time: minute(age), url: `https://www.notion.so/${id}` },
  ...{ created_by: { object: "user", id: "u1" }, last_edited_by: { object: "user", id: "u1" } },
});

/** The API stops a query at 10,000 results. `caps` has smaller numbers, so that a test can reach them. */
export function notion(caps = { query: 25, search: 10_000 }, properties = {}) {
  const page = (id, parent, age) => ({ ...made("page", id, parent, age), properties: { title: { title: text(id) } } });
  const row = (n, age) => ({
    ...page(`row${n}`, under("data_source_id", "tasks"), age),
    properties: { Points: { number: n }, ...properties },
  });
  const source = { ...made("data_source", "tasks", under("database_id", "db"), DAY), title: text("Tasks"), properties: {} };
  const pages = [
    page("home", under("workspace", true), 200 * DAY),
    page("sub", under("page_id", "home"), 100 * DAY),
    page("fresh", under("page_id", "home"), 0),
    ...many(30, (n) => row(n, n * 10 * DAY)),
  ];
  const block = (id, root, above, type = "paragraph") => ({
    ...made("block", id, under(above === root ? "page_id" : "block_id", above), 200 * DAY),
    ...{ root, above, type, [type]: { rich_text: text(id) } },
  });
  const blocks = [
    ...many(120, (n) => block(`p${n}`, "home", "home")),
    block("toggle", "home", "home", "toggle"),
    block("item", "home", "toggle", "bulleted_list_item"),
    block("deep", "home", "item"),
    block("sub", "home", "home", "child_page"),
    block("in-sub", "sub", "sub"),
    block("in-fresh", "fresh", "fresh"),
  ];
  const comment = (id, on) => ({ ...made("comment", id, under("page_id", on), DAY), discussion_id: "d", rich_text: text(id) });
  const comments = [comment("c1", "home")];
  const users = [{ object: "user", id: "u1", type: "person", name: "Ada", person: { email: "ada@example.com" } }];

  function list(all, { start_cursor, page_size = 100 }, cap = Infinity) {
    if (page_size > 100) return failure(400, "validation_error", "page_size should be ≤ 100");
    const { items, next = null } = pageOf(all.slice(0, cap), start_cursor, Math.min(page_size, cap === Infinity ? 100 : 20));
    const status = all.length > cap &&
      !next && { request_status: { type: "incomplete", incomplete_reason: "query_result_limit_reached" } };
    return { object: "list", results: items, next_cursor: next, has_more: next !== null, ...status };
  }

  function passes(item, { and, timestamp, ...conditions }) {
    if (and) return and.every((filter) => passes(item, filter));
    const { on_or_after = 0, on_or_before = 8e15 } = conditions[timestamp];
    return item[timestamp] >= new Date(on_or_after) && item[timestamp] <= new Date(on_or_before);
  }

  function answer({ method, headers, path, query, json }) {
    if (headers.authorization !== "Bearer ntn_1") return failure(401, "unauthorized", "API token is invalid.");
    if (headers["notion-version"] !== "2025-09-03")
      return failure(400, "missing_version", "Notion-Version header failed validation");
    const unknown =
      unknownKey(query, json ? [] : ["start_cursor", "page_size", "block_id"]) ??
      unknownKey(json, ["start_cursor", "page_size", "filter", path === "/v1/search" ? "sort" : "sorts"]);
    if (unknown) return failure(400, "validation_error", `${unknown} should be not present`);
    const sorted = (all, { timestamp, direction } = {}) => (timestamp ? all.sort(by((item) => item[timestamp], direction)) : all);
    const route = `${method} ${path}`;
    if (route === "GET /v1/users") return list(users, query);
    if (route === "GET /v1/comments")
      return list(
        comments.filter(({ parent }) => parent.page_id === query.block_id),
        query,
      );
    if (route === "POST /v1/search") {
      return list(
        sorted(
          [source, ...pages].filter(({ object }) => object === json.filter.value),
          json.sort,
        ),
        json,
        caps.search,
      );
    }
    if (route === "POST /v1/data_sources/tasks/query") {
      const found = pages.filter((each) => each.parent.data_source_id && passes(each, json.filter));
      return list(sorted(found, json.sorts?.[0]), json, caps.query);
    }
    const [, id] = route.match(/^GET \/v1\/blocks\/(.+)\/children$/) ?? [];
    if (!id) return failure(400, "invalid_request_url", "Invalid request URL.");
    const shown = ({ root: _, above: __, ...each }) => ({ ...each, has_children: blocks.some(({ above }) => above === each.id) });
    return list(blocks.filter(({ above }) => above === id).map(shown), query);
  }

  return {
    name: "notion",
    hosts: ["api.notion.com"],
    parameters: { Token: "ntn_1" },
    answer,
    change() {
      // A second edit in one minute leaves the time as it was.
      pages[2].properties.title.title = text("Renamed");
      blocks.push(block("new", "fresh", "in-fresh"));
      Object.assign(pages[20], { last_edited_time: minute(), properties: { Points: { number: 0 } } });
      pages.push(row(31, 0));
      comments.splice(0, 1, comment("c2", "sub"));
    },
    changeSilently() {
      pages.splice(10, 1, page("newly-shared", under("workspace", true), 700 * DAY));
      blocks.shift();
    },
    tables: () => ({
      users: users.map(({ id, person }) => ({ id, ...person })),
      data_sources: [{ id: source.id, title: "Tasks", parent_id: "db" }],
      rows: pages
        .filter(({ parent }) => parent.data_source_id)
        .map(({ id, properties }) => ({ id, data_source_id: source.id, properties: JSON.stringify(properties) })),
      pages: pages.map(({ id, properties, last_edited_time }) => ({
        id,
        last_edited_time,
        title: properties.title?.title[0].plain_text,
      })),
      blocks: blocks.map(({ id, root, above, type, ...rest }) => ({
        id,
        page_id: root,
        parent_id: above,
        content: JSON.stringify(rest[type]),
      })),
      comments: comments.map(({ id, parent }) => ({ id, page_id: parent.page_id })),
    }),
  };
}
