import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { program } from "../programs.ts";
import { account, freePort } from "./process.ts";

/** Its defaults are unlike those that a reader would assume. */
const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  wal_level: "logical",
  max_replication_slots: 40,
  max_prepared_transactions: 2,
  fsync: "off",
  timezone: "America/Los_Angeles",
  datestyle: "SQL, DMY",
  bytea_output: "escape",
  extra_float_digits: -3,
};

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** An empty server. `reader` may replicate and read every table, and `admin` may do anything. `files` go into its data folder. */
export async function startPostgres(settings = {}, files: Record<string, string> = {}) {
  const bin = dirname(realpathSync(program("postgres")));
  const home = mkdtempSync(join(tmpdir(), "penstock-postgres-"));
  const data = join(home, "data");
  const [port, password] = [await freePort(), randomUUID()];
  const { uid, gid } = account();
  const options = { uid, gid, cwd: home, env: { PATH: process.env.PATH } };
  const own = (path: string, text: string) => {
    writeFileSync(path, text, { mode: 0o600 });
    chownSync(path, uid, gid);
  };
  chownSync(home, uid, gid);
  own(join(home, "password"), password);
  const initial = [
    "-D",
    data,
    "-U",
    "admin",
    "--pwfile=password",
    "-A",
    "scram-sha-256",
    "-E",
    "UTF8",
    "--locale=C",
    "--no-sync",
  ];
  execFileSync(join(bin, "initdb"), initial, options);
  for (const [name, text] of Object.entries(files)) own(join(data, name), text);
  const flags = Object.entries({ ...SETTINGS, port, ...settings }).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  const server = spawn(join(bin, "postgres"), ["-D", data, ...flags], { ...options, stdio: "ignore" });
  const exited = once(server, "exit");

  async function connect(database: string, user = "admin") {
    const client = new pg.Client({ host: "127.0.0.1", port, database, user, password, ssl: false });
    client.on("error", () => {});
    await client.connect();
    return client;
  }
  let admin: pg.Client | undefined;
  while (!admin) {
    if (server.exitCode !== null) throw new Error("PostgreSQL ended before it served.");
    admin = await connect("postgres").catch(() => sleep(50, undefined));
  }
  await admin.query(`CREATE ROLE reader LOGIN REPLICATION PASSWORD '${password}' IN ROLE pg_read_all_data`);

  let databases = 0;
  /** A new database, after this SQL. Its name is free to be a slot's too. */
  async function database(setup: string) {
    const name = `db${++databases}`;
    await admin.query(`CREATE DATABASE ${name}`);
    const client = await connect(name);
    await client.query(`SET DateStyle = ISO; ${setup}`);
    const login = { host: "127.0.0.1", port, database: name, user: "reader", ssl: false };
    return {
      name,
      /** Gives the last statement's rows, as arrays. */
      sql: async (text: string) => [await client.query({ text, rowMode: "array" })].flat().at(-1).rows,
      connect: (user?: string) => connect(name, user),
      parameters: { Password: password },
      cdc: { strategy: "cdc", slot: name, publication: "everything" },
      document: (nodes, more = {}) => ({
        apiVersion: "penstock/v1",
        kind: "Connector",
        metadata: { name: "acme", connector_type: "postgres" },
        spec: {
          parameters: { Password: { requiredType: "string" } },
          password: "{{ parameters.Password }}",
          ...login,
          nodes,
          ...more,
        },
      }),
    };
  }

  async function stop() {
    server.kill("SIGQUIT");
    await exited;
    rmSync(home, { recursive: true, force: true });
  }
  return { bin, port, host: `127.0.0.1:${port}`, password, database, stop };
}
