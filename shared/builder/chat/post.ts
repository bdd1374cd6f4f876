/* What a person does in a chat. Each of these returns at once, and the turn that it starts is worked elsewhere. */
import type { Principal } from "../../access/principal.ts";
import type { Applier } from "../../connections/apply.ts";
import { connectionFor, requireRight } from "../../connections/permissions.ts";
import { pin } from "../../connections/pin.ts";
import { findGuarded } from "../../connections/stored.ts";
import { runnable } from "../../connections/taps.ts";
import { runPinned } from "../../connections/trigger.ts";
import { saveDraft } from "../../connectors/drafts.ts";
import { findHead } from "../../connectors/head.ts";
import { findBuiltIn } from "../../connectors/library.ts";
import { PenstockError } from "../../core/errors.ts";
import type { Engine, TurnRef } from "../../runs/types.ts";
import { requireModel } from "../model.ts";
import { changeRepair } from "../repair/reload.ts";
import { Keyring } from "./keyring.ts";
import { beginTurn, endTurn, isWorking, settledChat } from "./lease.ts";
import { publishChange } from "./publish.ts";
import { refuseUnpublished } from "./release.ts";
import { enterRoom, type Room } from "./room.ts";
import type { Chat, Subject } from "./types.ts";

export interface Poster extends Applier {
  readonly engine: Engine;
  dispatch(turn: TurnRef): Promise<void>;
}

/** A chat is kept with its connector, so one that is not there yet begins as a draft: empty, or a copy of the built-in one. */
export async function openRoom(poster: Poster, connector: string): Promise<Room> {
  const { engine, platform, principal } = poster;
  const room = (await findHead(platform.store, principal.project, connector)) && (await enterRoom(engine, principal, connector));
  requireModel(platform.policy);
  if (room) return room;
  const builtIn = await findBuiltIn(connector);
  await saveDraft(platform, principal, builtIn?.name ?? connector, builtIn?.text ?? "", 0);
  await poster.audit(`began a draft of the connector ${connector}, in its chat`);
  return enterRoom(engine, principal, connector);
}

/** Takes the chat, lets `prepare` write to it, and hands the turn on unless that gives false. A failure leaves the chat as it was. */
export async function startTurn(
  poster: Poster,
  room: Room,
  prepare: (before: Chat) => Promise<boolean>,
  question?: string,
): Promise<void> {
  const { id, before } = await beginTurn(room, question);
  try {
    if (await prepare(before)) await poster.dispatch({ project: room.project, connector: room.connector.name, turn: id });
    else await endTurn(room, id, "finished");
  } catch (error) {
    await endTurn(room, id, before.turn?.status ?? "failed", { question: before.question });
    throw error;
  }
}

/** Settings that were meant for one connection do not pass to another. */
export async function workOn(room: Room, connection: string): Promise<void> {
  const guarded = await findGuarded(room.platform.store, room.project, connection);
  if (guarded) requireRight(room.principal, "read", guarded);
  await room.update((chat) => {
    if (chat.connection === connection) return undefined;
    const progress = { ...chat.progress, settings: undefined, configured: undefined };
    return { connection, connections: [...new Set([...chat.connections, connection])], progress, repair: undefined };
  });
}

export async function sendMessage(poster: Poster, connector: string, text: string, connection?: string): Promise<Room> {
  const room = await openRoom(poster, connector);
  await startTurn(poster, room, async ({ question }) => {
    if (connection) await workOn(room, connection);
    if (!question) await room.advance({ part: undefined });
    const asked = question?.subject.kind === "setting" && question.subject.secret ? question.subject.name : undefined;
    const keyring = await Keyring.of(room, (await room.read()).connection);
    const [last] = await room.events({ descending: true, limit: 1 });
    const prompt = last?.kind === "assistant" ? last.text : undefined;
    await room.append({ kind: "user", text: await keyring.takeFrom(text, asked, prompt), by: poster.principal.id });
    return true;
  });
  return room;
}

async function sync(room: Room, { engine, platform, principal, audit }: Poster, name: string): Promise<string> {
  await refuseUnpublished(room, "A run");
  const connection = await connectionFor(platform.store, principal, "manage", name);
  const run = await runPinned(engine, runnable(room, await pin(platform, room.project, connection)), {});
  await audit(`started the run ${run.id} of the connection ${name}`);
  await room.update(() => ({ run: run.id }));
  return `The run ${run.id} of ${name} is ${run.status.toLowerCase()}.`;
}

/** Does what a person has chosen, and says what came of it. */
async function act(room: Room, poster: Poster, subject: Subject, choice: string): Promise<string> {
  if (choice === "refuse" || subject.kind === "setting") return `The user chose: ${choice}.`;
  const { connection } = await room.read();
  switch (subject.kind) {
    case "host": {
      const what = `${subject.names.join(" and ")} may be sent to ${subject.origins.join(" and ")}`;
      await (await Keyring.of(room, connection)).approve(subject.names, subject.origins);
      await poster.audit(`in the chat of ${room.connector.name}, allowed that ${what}`);
      return `${what}.`;
    }
    case "code":
      await room.advance({ allowed: subject.digest });
      await poster.audit(`in the chat of ${room.connector.name}, allowed the draft's tap to run`);
      return "The tap may be installed and run.";
    case "part":
      await room.advance({ part: choice === "tap" ? "tap" : "manifest" });
      return `The ${choice} is to change.`;
    case "publish":
      return publishChange(room, poster, subject);
    case "sync":
      return sync(room, poster, connection);
  }
}

/** The only way to a confirmation. No tool of the model leads here. */
export async function answerQuestion(poster: Poster, connector: string, id: string, choice: string): Promise<Room> {
  const room = await enterRoom(poster.engine, poster.principal, connector);
  async function answer({ question }: Chat): Promise<boolean> {
    if (!question?.choices.includes(choice)) {
      throw new PenstockError("invalid_argument", `choice: expected ${question?.choices.join(" or ")}.`);
    }
    await room.append({ kind: "answer", text: await act(room, poster, question.subject, choice), by: poster.principal.id });
    return question.subject.kind !== "sync";
  }
  await startTurn(poster, room, answer, id);
  return room;
}

/** With no turn under way, it gives up a repair that has not come to its reload. */
export async function stopTurn(engine: Engine, principal: Principal, connector: string): Promise<Room> {
  const room = await enterRoom(engine, principal, connector);
  const chat = await settledChat(room);
  if (chat.turn && isWorking(chat) && (await endTurn(room, chat.turn.id, "stopped"))) {
    await room.append({ kind: "note", text: "Stopped. What was saved is kept.", by: principal.id });
  } else if (chat.repair?.stage === "fixing") {
    const outcome = "The repair was given up.";
    await changeRepair(room, { stage: "unfixed", outcome });
    await room.append({ kind: "note", text: outcome, by: principal.id });
  }
  return room;
}
