import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandboxed } from "../support/sandbox.ts";
import { ROOT, ROWS } from "./page.ts";
import { Trial } from "./trial.ts";
import api from "./trials/api.ts";
import assistant from "./trials/assistant.ts";
import aws from "./trials/aws.ts";
import documents from "./trials/documents.ts";
import files from "./trials/files.ts";
import pages from "./trials/pages.ts";
import records from "./trials/records.ts";
import requests from "./trials/requests.ts";
import sources from "./trials/sources.ts";
import tables from "./trials/tables.ts";

const GROUPS = { documents, requests, pages, records, files, sources, tables, api, assistant, aws };

test("each limit of docs/limits.md has one trial, and each trial its row", () => {
  const limits = ROWS.filter(({ refuses }) => refuses).map(({ what }) => what);
  expect(Object.values(GROUPS).flatMap(Object.keys).sort()).toEqual(limits.sort());
});

test("each row names files that exist", () => {
  const exists = (file) => existsSync(join(ROOT, /^(cli|functions|infra|web)\//.test(file) ? "" : "shared", file));
  expect(ROWS.filter(({ files }) => files.length === 0 || !files.every(exists))).toEqual([]);
});

describe.each(Object.keys(GROUPS))("%s", (group) => {
  for (const [what, trial] of Object.entries(GROUPS[group])) {
    const tryIt = (t) => trial(t, ...ROWS.find((row) => row.what === what).values);
    test(
      what,
      sandboxed(tryIt, () => new Trial()),
    );
  }
});
