import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { vi } from "vitest";
import { testFolder } from "../platform.ts";
import { program } from "../programs.ts";
import { freePort, startServer } from "./process.ts";

const lines = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");

/** `afterRows` is awaited after each page that has rows. Trino reads on only as far as its buffers reach meanwhile. */
async function statement(origin, sql, afterRows = async () => {}) {
  const headers = { "X-Trino-User": "test", "X-Trino-Time-Zone": "UTC", "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME" };
  const pages = [];
  let page = await (await fetch(`${origin}/v1/statement`, { method: "POST", body: sql, headers })).json();
  for (; ; page = await (await fetch(page.nextUri, { headers })).json()) {
    if (page.error) throw new Error(`${sql}: ${page.error.message} ${page.error.failureInfo?.cause?.message ?? ""}`);
    pages.push(page.data ?? []);
    if (!page.nextUri) return pages.flat();
    if (page.data) await afterRows();
  }
}

/** A Trino on loopback with the schema `iceberg.test`, until the test ends. Gives a function that runs one statement. */
export async function startTrino() {
  const prefix = dirname(dirname(program("trino")));
  const server = join(prefix, "opt/trino-server");
  const folder = testFolder();
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  for (const name of ["etc/catalog", "plugin"]) mkdirSync(join(folder, name), { recursive: true });
  symlinkSync(join(server, "plugin/iceberg"), join(folder, "plugin/iceberg"));
  writeFileSync(
    join(folder, "etc/config.properties"),
    lines({
      "node.environment": "test",
      "node.bind-ip": "127.0.0.1",
      "node.internal-address": "127.0.0.1",
      "http-server.http.port": port,
      "discovery.uri": origin,
      // So that a query whose client waits stops with most of its files unread.
      "sink.max-buffer-size": "64kB",
      "exchange.max-buffer-size": "64kB",
      "task.min-drivers-per-task": 1,
      "task.max-drivers-per-task": 1,
    }),
  );
  writeFileSync(
    join(folder, "etc/catalog/iceberg.properties"),
    lines({
      "connector.name": "iceberg",
      "iceberg.catalog.type": "TESTING_FILE_METASTORE",
      "iceberg.register-table-procedure.enabled": true,
      "hive.metastore.catalog.dir": `file://${folder}/metastore`,
    }),
  );
  const options = ["-Xmx1G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties"];
  const main = ["-cp", join(server, "lib/*"), "io.trino.server.TrinoServer"];
  await startServer(`${origin}/v1/info`, join(prefix, "bin/java"), [...options, ...main], { cwd: folder });
  // It answers some seconds before its catalog has a node to run on.
  for (const sql of [
    "CREATE SCHEMA iceberg.test",
    "CREATE TABLE iceberg.test.ready AS SELECT 1 AS n",
    "TABLE iceberg.test.ready",
  ]) {
    await vi.waitFor(() => statement(origin, sql), { timeout: 120_000, interval: 500 });
  }
  return (sql, afterRows?) => statement(origin, sql, afterRows);
}
