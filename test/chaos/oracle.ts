// What must be true after any run, whatever befell it.
import assert from "node:assert/strict";
import type { Run } from "../../shared/runs/types.ts";
import { range } from "../support/documents.ts";
import { MARKER } from "./issuer.ts";
import type { RoughSource } from "./source.ts";
import type { Row } from "./world.ts";

export interface Evidence {
  /** Left out when it was never recorded. */
  run?: Run;
  /** Every run of the connection so far. */
  runs: Run[];
  /** All that was printed or logged. */
  said: string;
  /** Gives rows as arrays. It may reject when there is no table yet. */
  query(sql: string): Promise<unknown[][]>;
  letters(): Promise<{ record: unknown }[]>;
}

const COUNTS = ["in", "out", "skipped", "filtered", "duplicates", "deadLetters", "uncommitted"];
const ofKind = (rows: Row[], kind: Row["kind"]) => rows.filter((row) => row.kind === kind);
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

export function assertNoSecret(text: string, where: string): void {
  const at = text.indexOf(MARKER);
  assert.ok(at < 0, `a secret is in ${where}: ${text.slice(Math.max(0, at - 200), at + 50)}`);
}

function assertBalanced(run: Run): void {
  for (const ledger of [run, ...run.nodes]) {
    assert.equal(ledger.in, ledger.out + ledger.filtered + ledger.duplicates + ledger.deadLetters, "the ledger does not add up");
  }
  for (const count of COUNTS) assert.equal(run[count], sum(run.nodes.map((node) => node[count])), `the ledger's ${count}`);
  if (run.status === "Completed") assert.deepEqual([run.uncommitted, run.errors], [0, []], "the ledger has rows left over");
  else if (run.endedAt) assert.ok(run.errors[0]?.message, "a run failed without a reason");
}

export class Oracle {
  readonly #source: RoughSource;
  /** The world's moment at the start of each run. */
  readonly #starts = new Map<string, number>();
  #start = 0;

  constructor(source: RoughSource) {
    this.#source = source;
  }

  /** Call it before each run. */
  begin(): void {
    this.#start = this.#source.world.log.length;
  }

  /** Call it after each run, before the source changes again. */
  async check(evidence: Evidence): Promise<void> {
    const { run, runs, said } = evidence;
    for (const { id } of [...runs, ...(run ? [run] : [])]) if (!this.#starts.has(id)) this.#starts.set(id, this.#start);
    const [stored, letters] = [await this.#stored(evidence), await evidence.letters()];
    try {
      assertNoSecret(JSON.stringify([run, runs]) + said, "the output");
      assertNoSecret(JSON.stringify(letters), "a dead letter");
      runs.forEach(assertBalanced);
      const identities = stored.map((row) => this.#identity(row));
      assert.deepEqual(identities, [...new Set(identities)], "a row was doubled");
      if (run?.status !== "Completed") return;
      const since = this.#since(run, runs);
      this.#assertRows(since, stored, new Set(letters.map(({ record }) => this.#identity(record as Row))));
      this.#assertCounts(since, stored, run, runs);
    } catch (error) {
      error.message += `\nthe run: ${JSON.stringify(run)}\nthe table: ${stored.map(({ id, name }) => `${id} ${name}`).join(", ")}`;
      throw error;
    }
  }

  #identity({ id, name }: Row): string | number {
    return this.#source.scenario.appends ? name : id;
  }

  /** Each stored row as the version of the world that it is. */
  async #stored({ query }: Evidence): Promise<Row[]> {
    const { scenario, world } = this.#source;
    const sql = `select id, name, day::varchar, size from acme.items where ${scenario.live ?? "true"} order by id, name`;
    const rows = await query(sql).catch((error) => (/There is no table/.test(error.message) ? [] : Promise.reject(error)));
    return rows.map((values) => {
      const row = ofKind(world.log, "good").find(({ name }) => name === values[1]);
      assert.deepEqual(values, [row?.id, row?.name, row?.day, row?.id], "a stored row is none that the source had");
      return row as Row;
    });
  }

  /** A run that goes on from another holds rows as old as that one's start. */
  #since({ id, resumes }: Run, runs: Run[]): number {
    const earlier = runs.find((run) => run.id === resumes);
    if (!earlier) return this.#starts.get(id) as number;
    // One that was stopped does not say whether it had taken up the one before it.
    const before = runs.filter((run) => run.id < earlier.id).sort((a, b) => (a.id < b.id ? 1 : -1))[0];
    const mayResume = before && before.status !== "Completed" ? before.id : undefined;
    return this.#since({ ...earlier, resumes: earlier.resumes ?? mayResume }, runs);
  }

  /** Each row that the source had all along is kept, and no stored row is one that it had lost or changed before. */
  #assertRows(since: number, stored: Row[], lettered: Set<unknown>): void {
    const { scenario, world } = this.#source;
    const moments = range(since, world.log.length).map((at) => (scenario.appends ? world.log.slice(0, at) : world.rowsAt(at)));
    const lacking = (kind: Row["kind"], kept: Set<unknown>) => {
      const last = new Set((moments.at(-1) ?? []).map((row) => this.#identity(row)));
      return ofKind(moments[0], kind).filter((row) => last.has(this.#identity(row)) && !kept.has(this.#identity(row)));
    };
    assert.deepEqual(lacking("good", new Set(stored.map((row) => this.#identity(row)))), [], "a row was lost");
    assert.deepEqual(lacking("bad", lettered), [], "a dead letter was lost");
    const current = new Set(moments.flat());
    assert.deepEqual(
      stored.filter((row) => !current.has(row)),
      [],
      "a change or a delete was lost",
    );
  }

  #assertCounts(since: number, stored: Row[], run: Run, runs: Run[]): void {
    const { scenario, world } = this.#source;
    const ledgerOf = ({ nodes }: Run) => nodes.find(({ node }) => node === "items");
    if (scenario.appends) {
      assert.equal(sum(runs.map((each) => ledgerOf(each)?.out ?? 0)), stored.length, "the ledgers do not add up to the table");
    }
    if (!scenario.readsAll) return;
    const { out, filtered, deadLetters } = ledgerOf(run) ?? {};
    assert.equal(out, stored.length, "the ledger does not add up to the table");
    if (since < world.log.length) return;
    const expected = [ofKind(world.rows, "hidden").length, ofKind(world.rows, "bad").length];
    assert.deepEqual([filtered, deadLetters], expected, "the ledger does not add up to the source");
  }
}
