import { isIP } from "node:net";
import type { Client, FieldDef, QueryConfig, QueryResult } from "pg";
import { resolveGuarded } from "../../net/guard.ts";
import type { Policy } from "../../ports/platform.ts";
import { copyRows } from "./copy.ts";
import { CONNECT_SECONDS, failureOf, LOCK_MINUTES } from "./failure.ts";
import type { Login } from "./server.ts";
import type { Row } from "./sql.ts";

export const APPLICATION_NAME = "penstock";
const KEEP_ALIVE_MS = 30_000;

/** All is local to the transaction, so it holds behind a pooler too, and values are spelled alike on every server. */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;
  SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = 'iso_8601';
  SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL jit = off;
  SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = '${LOCK_MINUTES}min'`;

/** One connection. Whatever goes wrong on it is thrown as a `PenstockError`. */
export class Session {
  /** It has failed, or was left in the middle of a statement. */
  isSpent = false;
  readonly #client: Client;
  readonly #login: Login;

  static async dial(login: Login, policy: Policy): Promise<Session> {
    const { host, port, database, user, password, sslMode, ca } = login;
    const [address, { default: pg }] = await Promise.all([resolveGuarded(host, port, policy), import("pg")]);
    const tls = {
      host,
      servername: isIP(host) ? undefined : host,
      ca: ca || undefined,
      rejectUnauthorized: sslMode !== "require",
    };
    // The client fills whatever is left empty from this process's PG variables and ~/.pgpass, which are not the connector's.
    const client = new pg.Client({
      host: address,
      port,
      database,
      user,
      password: () => password || Promise.reject(new Error("it asks for a password")),
      ssl: sslMode !== "disable" && tls,
      options: process.env.PGOPTIONS && " ",
      application_name: APPLICATION_NAME,
      connectionTimeoutMillis: CONNECT_SECONDS * 1000,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    });
    const session = new Session(client, login);
    try {
      await client.connect();
      return session;
    } catch (error) {
      session.destroy();
      throw failureOf(error, login, "dial");
    }
  }

  private constructor(client: Client, login: Login) {
    this.#client = client;
    this.#login = login;
    client.on("error", () => {
      this.isSpent = true;
    });
  }

  async #send(query: QueryConfig): Promise<QueryResult> {
    try {
      return await this.#client.query(query);
    } catch (error) {
      throw failureOf(error, this.#login, "read");
    }
  }

  async begin(): Promise<void> {
    await this.#send({ text: BEGIN });
  }

  async rows<T>(text: string, ...values: unknown[]): Promise<T[]> {
    return (await this.#send({ text, values })).rows;
  }

  /** For a statement that always gives one row. */
  async row<T>(text: string, ...values: unknown[]): Promise<T> {
    return (await this.rows<T>(text, ...values))[0] as T;
  }

  /** A bound value makes the client use the protocol that takes one statement only. */
  async columnsOf(from: string): Promise<FieldDef[]> {
    return (await this.#send({ text: `SELECT * FROM ${from} LIMIT $1`, values: [0] })).fields;
  }

  async *copy(select: string): AsyncGenerator<Row[]> {
    let isWhole = false;
    try {
      yield* copyRows(this.#client, select);
      isWhole = true;
    } catch (error) {
      throw failureOf(error, this.#login, "read");
    } finally {
      if (!isWhole) this.destroy();
    }
  }

  /** For a few rows. */
  async copyAll(select: string): Promise<Row[]> {
    const batches: Row[][] = [];
    for await (const batch of this.copy(select)) batches.push(batch);
    return batches.flat();
  }

  readonly destroy = (): void => {
    this.isSpent = true;
    this.#client.connection.stream.destroy();
  };

  async close(): Promise<void> {
    if (!this.isSpent) await this.#client.end();
  }
}
