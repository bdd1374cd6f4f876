import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Principal } from "../../access/principal.ts";
import { operator } from "../../access/principal.ts";
import { findHead } from "../../connectors/head.ts";
import { messageOf, PenstockError } from "../../core/errors.ts";
import { stringifyJson } from "../../core/exact.ts";
import type { Engine, Invocation, TurnRef } from "../../runs/types.ts";
import type { Lender } from "../lender.ts";
import { converse, type ModelTool, requireModel } from "../model.ts";
import { reloadAfterReport } from "../repair/reload.ts";
import type { CallOperation } from "../tools.ts";
import { codingTools } from "./code.ts";
import { configuringTools } from "./configure.ts";
import { exploringTools } from "./explore.ts";
import { Keyring } from "./keyring.ts";
import { changeTurn, endTurn, isWorking, LEASE_MS } from "./lease.ts";
import { history, lookUpTool, systemPrompt } from "./prompt.ts";
import { Asking } from "./questions.ts";
import { releasingTools } from "./release.ts";
import { Room } from "./room.ts";
import type { Question } from "./types.ts";

const MAX_STEPS = 60;
const TURN_MS = 1_800_000;
const HEARTBEAT_MS = 1000;
/** Of a tool's input and of its result, for later turns. Both together stay within a stored item. */
const REMEMBERED_CHARACTERS = 30_000;

export type Caller = (principal: Principal, options: { signal: AbortSignal; lender: Lender }) => CallOperation;

/** One turn's conversation with the model. */
class Work {
  question?: Question;
  readonly #room: Room;
  readonly #id: string;
  readonly #signal: AbortSignal;
  readonly #tools: Record<string, ModelTool>;
  readonly #answered: string[] = [];
  readonly #shown: Promise<void>[] = [];
  readonly #keyring: Keyring;

  constructor(room: Room, id: string, keyring: Keyring, caller: Caller, signal: AbortSignal) {
    this.#room = room;
    this.#id = id;
    this.#keyring = keyring;
    this.#signal = signal;
    const lender: Lender = {
      resolve: (names, origins) => keyring.resolve(names, origins),
      onRequest: ({ method, url, status }) => {
        if (status !== undefined && URL.canParse(url)) this.#answered.push(new URL(url).origin);
        const shown = room.append({ kind: "request", text: `${method} ${url.slice(0, 1000)} → ${status ?? "no answer"}` });
        // A failure to store it comes out when the step ends.
        shown.catch(() => undefined);
        this.#shown.push(shown);
      },
    };
    const call = caller(room.principal, { signal, lender });
    this.#tools = {
      ...exploringTools(room, call, () => this.#answered.splice(0)),
      look_up: lookUpTool(),
      ...codingTools(room, call, signal),
      ...configuringTools(room),
      ...releasingTools(room, lender, signal),
    };
  }

  async run(): Promise<void> {
    const room = this.#room;
    const tools = Object.entries(this.#tools).map(([name, tool]) => [
      name,
      { ...tool, run: (input: unknown) => this.#step(name, tool, input) },
    ]);
    await converse(requireModel(room.platform.policy), {
      system: await systemPrompt(room),
      messages: await history(room),
      tools: Object.fromEntries(tools),
      maxSteps: MAX_STEPS,
      signal: this.#signal,
      onText: (text) => this.#checkNotStopped().then(() => room.append({ kind: "assistant", text })),
      isOver: () => this.question !== undefined,
    });
  }

  async #checkNotStopped(): Promise<void> {
    if (!isWorking(await this.#room.read(), this.#id)) throw new Error("The turn was stopped.");
  }

  /** Whatever a source says passes the redactor, since an answer may hold a secret that was not sent to it. */
  async #step(name: string, tool: ModelTool, input: unknown): Promise<unknown> {
    await this.#checkNotStopped();
    const [outcome] = await Promise.allSettled([tool.run(input)]);
    await Promise.all(this.#shown.splice(0));
    if (outcome.status === "rejected" && !(outcome.reason instanceof PenstockError)) throw outcome.reason;
    const redactor = await this.#keyring.redactor();
    const record = (text: string, result: string, failed?: true): Promise<void> => {
      const kept = JSON.stringify(input).length <= REMEMBERED_CHARACTERS ? input : {};
      return this.#room.append({
        kind: "step",
        text,
        failed,
        exchange: { name, input: kept, result: result.slice(0, REMEMBERED_CHARACTERS) },
      });
    };
    if (outcome.status === "fulfilled") {
      const value = redactor.json(outcome.value ?? {});
      await record(name, stringifyJson(value));
      return value;
    }
    const error: PenstockError = outcome.reason;
    const message = redactor.text(error.message);
    if (error instanceof Asking) this.question = { ...error.question, id: randomUUID() };
    await (this.question ? record(`${name} needs you`, message) : record(`${name}: ${message.slice(0, 2000)}`, message, true));
    throw new PenstockError(error.code, message);
  }
}

/** Renews the turn's lease until `over`, and aborts it when someone has stopped the turn. */
async function keepAlive(room: Room, id: string, over: AbortController): Promise<void> {
  while (await sleep(HEARTBEAT_MS, true, { signal: over.signal }).catch(() => false)) {
    const renew = ({ until }: { until: number }): { until: number } | undefined =>
      until - Date.now() < LEASE_MS * 0.75 ? { until: Date.now() + LEASE_MS } : undefined;
    await changeTurn(room, id, renew);
    if (!isWorking(await room.read(), id)) over.abort();
  }
}

async function work(room: Room, id: string, caller: Caller, signal: AbortSignal): Promise<void> {
  const turn = new Work(room, id, await Keyring.of(room, (await room.read()).connection), caller, signal);
  await turn.run();
  const { question } = turn;
  if (!isWorking(await room.read(), id)) return;
  if (question) await room.append({ kind: "question", text: question.text });
  else await reloadAfterReport(room);
  await endTurn(room, id, question ? "waiting" : "finished", { question });
}

/** Works a queued turn to its end. A second delivery of the same turn does nothing. */
export async function runTurn(engine: Engine, ref: TurnRef, caller: Caller, { deadline }: Invocation = {}): Promise<void> {
  const { store, presence } = engine.platform;
  const head = await findHead(store, ref.project, ref.connector);
  const by = head && (await new Room(engine, operator(ref.project), head).read()).turn?.by;
  if (!by) return;
  const room = new Room(engine, by, head);
  const claim = { holder: presence.id, until: Date.now() + LEASE_MS };
  if (!(await changeTurn(room, ref.turn, ({ holder }) => (holder === undefined ? claim : undefined)))) return;

  const over = new AbortController();
  const limitMs = Math.max(0, deadline === undefined ? TURN_MS : deadline - Date.now());
  const late = AbortSignal.timeout(limitMs);
  const alive = keepAlive(room, ref.turn, over).catch((error: unknown) => over.abort(error));
  try {
    await work(room, ref.turn, caller, AbortSignal.any([over.signal, late]));
  } catch (error) {
    if (!isWorking(await room.read(), ref.turn)) return;
    const isFault = !late.aborted && !(error instanceof PenstockError);
    const reason = isFault
      ? "The turn met a fault, which is in the log."
      : late.aborted
        ? `The turn ran out of time, at its limit of ${Math.ceil(limitMs / 60_000)} min.`
        : messageOf(error);
    await room.append({ kind: "note", failed: true, text: `${reason} What was saved is kept: send a message to go on.` });
    await endTurn(room, ref.turn, "failed");
    if (isFault) throw error;
  } finally {
    over.abort();
    await alive;
  }
}
