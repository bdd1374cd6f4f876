import type { LanguageModel, ModelMessage, ToolResultPart, ToolSet } from "ai";
import * as z from "zod";
import { messageOf, PenstockError } from "../core/errors.ts";
import { stringifyJson } from "../core/exact.ts";
import type { ModelSettings, Policy } from "../ports/platform.ts";
import { Redactor } from "../secrets/redactor.ts";
import type * as Sdk from "./model-sdk.ts";

const MAX_OUTPUT_TOKENS = 8192;
const MAX_RESULT_CHARACTERS = 60_000;
const ANSWER_MS = 300_000;

export const NO_MODEL =
  "No model is set. The operator names one in PENSTOCK_MODEL: see docs/assistant.md. Without one, `penstock build URL` writes " +
  "a manifest from a live API, and `penstock mcp` gives the same tools to your own assistant.";

export interface ModelTool<I = unknown> {
  readonly description: string;
  readonly input: z.ZodType<I>;
  /** The model reads what it gives, as JSON, or the message of a `PenstockError`. Any other error ends the conversation. */
  run(input: I): Promise<unknown>;
}

export function modelTool<I>(tool: ModelTool<I>): ModelTool {
  return tool;
}

/** Words, or a tool's call in an earlier conversation with what it gave. */
export type Said =
  | { readonly role: "user" | "assistant"; readonly content: string }
  | { readonly role: "tool"; readonly name: string; readonly input: unknown; readonly result: string };

export interface Conversation {
  readonly system: string;
  readonly messages: readonly Said[];
  readonly tools: Readonly<Record<string, ModelTool>>;
  /** How many times the model may be called. */
  readonly maxSteps: number;
  readonly signal?: AbortSignal;
  /** Hears what the model says, before the tools that it called along with it run. */
  onText?(text: string): Promise<void>;
  /** Asked after each tool. True ends the conversation there. */
  isOver?(): boolean;
}

type Provider = (sdk: typeof Sdk, id: string, options: { baseURL?: string; apiKey?: string }) => Promise<LanguageModel>;

const PROVIDERS = new Map<string, Provider>([
  [
    "anthropic",
    async (sdk, id, { baseURL = "https://api.anthropic.com/v1", apiKey = "" }) => sdk.createAnthropic({ baseURL, apiKey })(id),
  ],
  [
    "openai",
    async (sdk, id, { baseURL = "https://api.openai.com/v1", apiKey }) =>
      sdk.createOpenAICompatible({ name: "openai", baseURL, apiKey })(id),
  ],
  [
    "bedrock",
    async (sdk, id, options) => {
      // biome-ignore lint/style/noRestrictedImports: Bedrock is called from a laptop too, with whatever credentials it has.
      const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
      return sdk.createAmazonBedrock({ ...options, credentialProvider: defaultProvider() })(id);
    },
  ],
]);

export function requireModel({ model }: Policy): ModelSettings {
  if (model) return model;
  throw new PenstockError("failed_precondition", NO_MODEL);
}

function openModel(sdk: typeof Sdk, { name, url }: ModelSettings, apiKey?: string): Promise<LanguageModel> {
  const [kind = "", ...id] = name.split(":");
  const provider = PROVIDERS.get(kind);
  if (provider && id.length > 0) return provider(sdk, id.join(":"), { baseURL: url, apiKey });
  const forms = [...PROVIDERS.keys()].map((each) => `${each}:ID`).join(", ");
  throw new PenstockError("failed_precondition", `PENSTOCK_MODEL is "${name}". Write it as one of ${forms}.`);
}

async function callTool({ tools }: Conversation, name: string, given: unknown): Promise<ToolResultPart["output"]> {
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!tool) return { type: "error-text", value: `There is no tool ${name}. The tools are: ${Object.keys(tools).join(", ")}.` };
  const input = tool.input.safeParse(given);
  if (!input.success) return { type: "error-text", value: z.prettifyError(input.error) };
  try {
    const text = stringifyJson((await tool.run(input.data)) ?? {});
    const cut = text.length > MAX_RESULT_CHARACTERS ? `\n[Cut here: ${text.length} characters in all. Ask for less.]` : "";
    return { type: "text", value: text.slice(0, MAX_RESULT_CHARACTERS) + cut };
  } catch (error) {
    if (error instanceof PenstockError) return { type: "error-text", value: error.message };
    throw error;
  }
}

function messagesOf(said: Said, index: number): ModelMessage[] {
  if (said.role !== "tool") return [said];
  const call = { toolCallId: `earlier${index}`, toolName: said.name };
  return [
    { role: "assistant", content: [{ type: "tool-call", ...call, input: said.input }] },
    { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "text", value: said.result } }] },
  ];
}

function failureOf(error: unknown, { name }: ModelSettings, apiKey = ""): PenstockError {
  const redactor = new Redactor();
  redactor.add(apiKey);
  const isLate = error instanceof Error && error.name === "TimeoutError";
  const why = isLate ? ` within ${ANSWER_MS / 60_000} min.` : `: ${redactor.text(messageOf(error)).slice(0, 500)}`;
  const message = `The model ${name} gave no answer${why}`;
  return new PenstockError("source_failed", message, { cause: error });
}

/** Calls the model, and runs the tools that it asks for one after another, until it asks for none. Gives its last words. */
export async function converse(settings: ModelSettings, conversation: Conversation): Promise<string> {
  const { system, maxSteps, signal } = conversation;
  const sdk = await import("./model-sdk.ts");
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const apiKey = await settings.key();
  const model = await openModel(sdk, settings, apiKey);
  const tools: ToolSet = {};
  for (const [name, { description, input }] of Object.entries(conversation.tools)) {
    tools[name] = {
      description,
      inputSchema: sdk.jsonSchema(z.toJSONSchema(input, { io: "input", target: "draft-7" }) as object),
    };
  }
  const messages: ModelMessage[] = conversation.messages.flatMap(messagesOf);
  for (let step = 0; step < maxSteps; step++) {
    const answer = await sdk
      .generateText({
        model,
        system,
        messages,
        tools,
        maxOutputTokens: MAX_OUTPUT_TOKENS,
        // The library leaves a listener on the signal that it is given.
        abortSignal: signal && AbortSignal.any([signal]),
        timeout: ANSWER_MS,
      })
      .catch((error: unknown) => {
        signal?.throwIfAborted();
        throw failureOf(error, settings, apiKey);
      });
    if (answer.text.trim()) await conversation.onText?.(answer.text);
    if (answer.toolCalls.length === 0) {
      if (answer.finishReason !== "length") return answer.text;
      throw new PenstockError(
        "resource_exhausted",
        `The model's answer was cut at the limit of ${MAX_OUTPUT_TOKENS} tokens. Ask for less.`,
      );
    }
    const results: ToolResultPart[] = [];
    for (const { toolCallId, toolName, input } of answer.toolCalls) {
      signal?.throwIfAborted();
      results.push({ type: "tool-result", toolCallId, toolName, output: await callTool(conversation, toolName, input) });
      if (conversation.isOver?.()) return answer.text;
    }
    messages.push(...answer.response.messages.filter(({ role }) => role === "assistant"), { role: "tool", content: results });
  }
  throw new PenstockError(
    "resource_exhausted",
    `The model was called ${maxSteps} times, which is the limit, and had not finished.`,
  );
}
