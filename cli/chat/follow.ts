// Shows a connector's chat as it grows, and puts its questions to the person at the terminal.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Output } from "../../shared/api/client.ts";
import type { ChatEvent } from "../../shared/builder/chat/types.ts";
import { linesFrom } from "../input/paste.ts";
import { readSecretValue } from "../input/secret-value.ts";
import { type Colour, out, say } from "../output/streams.ts";
import { plain } from "../output/text.ts";
import { untilEnded } from "../run/follow.ts";
import { sayOutcome } from "../run/report.ts";
import type { Session } from "../session.ts";

export type Chat = Output<"getChat">;

const POLL_MS = 250;

const LOOKS: Readonly<Record<Exclude<ChatEvent["kind"], "assistant">, readonly [prefix: string, Colour?]>> = {
  user: ["> "],
  brief: ["> "],
  step: ["  · ", "dim"],
  request: ["    ", "dim"],
  sample: ["  "],
  question: ["? ", "bold"],
  answer: ["✓ ", "green"],
  note: ["  "],
};

/** One line, or all that was pasted. Nothing, when the person leaves. */
async function readMessage(prompt: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt, historySize: 0 });
  terminal.prompt();
  return (await linesFrom(terminal)).join("\n").trim();
}

export class ChatFollower {
  readonly events: ChatEvent[] = [];
  readonly #session: Session;
  readonly #connector: string;
  #after: string | undefined;

  constructor(session: Session, connector: string, after?: string) {
    this.#session = session;
    this.#connector = connector;
    this.#after = after;
  }

  /** What each call about the chat takes, so that its answer holds only new events. */
  get place(): { connector: string; after?: string } {
    return { connector: this.#connector, after: this.#after };
  }

  /** Reads to the present end of the chat. */
  async catchUp(isShown = true): Promise<Chat> {
    for (;;) {
      const chat = await this.#session.client.call("getChat", this.place);
      this.#after = chat.events.at(-1)?.id ?? this.#after;
      if (isShown) for (const event of chat.events) this.#show(event);
      if (!chat.more) return chat;
    }
  }

  /** Until the turn has ended, and a repair's reload has been checked, or until `stop`. */
  async follow(stop: AbortSignal): Promise<Chat> {
    let chat = await this.catchUp();
    while (chat.status === "working" && (await sleep(POLL_MS, true, { signal: stop }).catch(() => false)))
      chat = await this.catchUp();
    const reload = chat.repair?.stage === "reloading" ? chat.repair.run : undefined;
    if (reload === undefined || !(await untilEnded(this.#session, reload, stop))) return chat;
    await this.#session.client.call("continueRepair", this.place);
    return this.catchUp();
  }

  async choose(chat: Chat, choice: string, stop: AbortSignal): Promise<void> {
    const { run } = await this.#session.client.call("answerChat", {
      ...this.place,
      question: chat.question?.id ?? "none",
      choice,
    });
    if (run === undefined || run === chat.run || chat.repair?.stage === "fixing") return;
    await this.catchUp();
    const ended = await untilEnded(this.#session, run, stop);
    if (ended) sayOutcome(ended);
  }

  /** Sends what the person says next. False when they have nothing more to say. */
  async converse(chat: Chat, stop: AbortSignal, connection?: string): Promise<boolean> {
    const { choices = [], takes, detail } = chat.question ?? {};
    if (detail) say(detail);
    const prompt = choices.length > 0 ? `[${choices.join(", ")}] > ` : "> ";
    const text = takes === "secret" ? await readSecretValue("the secret") : await readMessage(prompt);
    if (!text) return false;
    if (choices.includes(text.toLowerCase())) await this.choose(chat, text.toLowerCase(), stop);
    else await this.#session.client.call("sendChat", { ...this.place, text, connection });
    return true;
  }

  /** For when nobody is there to ask. */
  sayHowToAnswer({ question }: Chat): void {
    if (!question) return;
    if (question.detail) say(question.detail);
    const ways = [
      ...(question.takes ? [question.takes === "secret" ? "- < FILE" : '"VALUE"'] : []),
      `--choose ${question.choices.join("|")}`,
    ];
    say(`Waiting for you: ${ways.map((way) => `penstock chat ${this.#connector} ${way}`).join(", or ")}`, "yellow");
  }

  #show(event: ChatEvent): void {
    const { kind, text, failed, nodes = [] } = event;
    this.events.push(event);
    if (kind === "assistant") {
      (this.#session.format ? say : out)(plain(text));
      return;
    }
    const [prefix, colour] = LOOKS[kind];
    say(prefix + text, failed ? "yellow" : colour);
    for (const { node, sampled, rejected, error } of nodes)
      say(`    ${node}: ${sampled} sampled, ${rejected} rejected. ${error ?? ""}`.trimEnd());
  }
}
