/* The step that gives the connector its settings. It never touches the code. */
import * as z from "zod";
import { masked } from "../../connections/parameters.ts";
import { InvalidError, isError, problem, refuseErrors } from "../../connectors/invalid.ts";
import { PenstockError } from "../../core/errors.ts";
import { digest } from "../../core/json.ts";
import { type DeclaredParameter, declaredParameters } from "../../manifest/declared-parameters.ts";
import { coerceParameter, type ParameterValue } from "../../manifest/parameter-values.ts";
import { MASK, referencedSecret, secretReference } from "../../secrets/references.ts";
import { type ModelTool, modelTool } from "../model.ts";
import { type Change, readChange, secretsIn, trialOfChange } from "./change.ts";
import { Keyring } from "./keyring.ts";
import { askForSetting, outOfOrder } from "./questions.ts";
import type { Room } from "./room.ts";

const SEARCHED_EVENTS = 1000;
const PLACEHOLDER = /^<redacted:([^>]+)>$/;

function refused(name: string, message: string): InvalidError {
  return new InvalidError([problem(`settings.${name}`, message)]);
}

/** Whether the value stands, as a whole, in something that a person wrote. */
function wasSaid(name: string, parameter: DeclaredParameter, value: ParameterValue, said: readonly string[]): boolean {
  const literal = String(value).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const whole = new RegExp(`(?<![\\p{L}\\p{N}_-])${literal}(?![\\p{L}\\p{N}_-])`, "iu");
  const means = (text: string): boolean => Reflect.get(coerceParameter(name, parameter, text), "value") === value;
  return said.some((text) => whole.test(text) || means(text));
}

/** The value to keep, or `undefined` for one that the model made up. */
function accepted(
  name: string,
  given: ParameterValue,
  change: Change,
  said: readonly string[],
): Change["settings"][string] | undefined {
  const declared = declaredParameters(change.connector.type, change.connector.spec);
  const parameter = Object.hasOwn(declared, name) ? declared[name] : undefined;
  if (!parameter) throw refused(name, `the connector has no such setting; it has ${Object.keys(declared).join(", ")}`);
  const earlier = change.settings[name];
  if (given === MASK && earlier !== undefined) return earlier;
  const secret = referencedSecret(given) ?? PLACEHOLDER.exec(String(given))?.[1];
  if (secret) return secretReference(secret);
  if (parameter.secret) throw refused(name, `a secret is given as {{secret:NAME}}, or left exactly as it is shown (${MASK})`);
  const isKnown = [earlier, parameter.default].some((value) => value !== undefined && String(value) === String(given));
  return isKnown || wasSaid(name, parameter, given, said) ? given : undefined;
}

function spareHint(spare: readonly string[]): PenstockError {
  const message = `The user has already given ${spare.join(" and ")}. Use that, or rename it with rename_secret. Do not ask again.`;
  return new PenstockError("failed_precondition", message);
}

/** A reference to nothing, beside one pasted secret that nothing refers to, is that secret under the wrong name. */
async function settleSecrets(room: Room, { keyring }: Change, wanted: readonly string[]): Promise<void> {
  const known = (await keyring.list()).map(({ name }) => name);
  const [absent, ...others] = wanted.filter((name) => !known.includes(name));
  if (absent === undefined) return;
  const spare = (await keyring.pasted.list()).map(({ name }) => name).filter((name) => !wanted.includes(name));
  if (spare[0] === undefined) throw askForSetting(absent, true);
  if (spare.length > 1 || others.length > 0) throw spareHint(spare);
  await keyring.rename(spare[0], absent);
  await room.append({ kind: "note", text: `Renamed the secret ${spare[0]} to ${absent}.` });
}

async function configure(room: Room, given: Readonly<Record<string, ParameterValue>>): Promise<unknown> {
  const before = await readChange(room);
  if (before.chat.progress.installed !== digest(before.text)) throw outOfOrder("Install this draft first.");
  const events = await room.events({ descending: true, limit: SEARCHED_EVENTS });
  const said = events.filter(({ kind }) => kind === "user").map(({ text }) => text);
  const values = Object.entries(given).map(([name, value]) => [name, accepted(name, value, before, said)] as const);
  const kept = Object.fromEntries(values.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
  await room.advance({ settings: { ...before.chat.progress.settings, ...kept }, configured: undefined });

  const change = await readChange(room);
  const declared = declaredParameters(change.connector.type, change.connector.spec);
  const { pinned, diagnostics } = trialOfChange(room, change);
  const isMissing = (name: string): boolean =>
    change.settings[name] === undefined && diagnostics.some((each) => isError(each) && each.path === `parameters.${name}`);
  const missing = values.find(([, value]) => value === undefined)?.[0] ?? Object.keys(declared).find(isMissing);
  const wanted = secretsIn(pinned.parameters);
  if (missing !== undefined) {
    const { secret = false, description } = declared[missing] ?? {};
    const spare = (await change.keyring.pasted.list()).map(({ name }) => name).filter((name) => !wanted.includes(name));
    throw secret && spare.length > 0 ? spareHint(spare) : askForSetting(missing, secret, description);
  }
  refuseErrors(diagnostics);
  await settleSecrets(room, change, wanted);
  await room.advance({ configured: digest(change.text) });
  return { settings: masked(change.settings, change.connector) };
}

export function configuringTools(room: Room): Record<string, ModelTool> {
  const keyring = async (): Promise<Keyring> => Keyring.of(room, (await room.read()).connection);
  const secretName = z.string().regex(/^[A-Za-z_][\w.-]{0,127}$/);
  return {
    configure: modelTool({
      description:
        "Sets values of the connector's parameters, and gives back the settings alone. Those that you leave out stay as they are. " +
        "A secret is {{secret:NAME}}. Any other value must be one that the user wrote: for the rest, the user is asked.",
      input: z.strictObject({ settings: z.record(z.string(), z.union([z.string().max(4000), z.number(), z.boolean()])) }),
      run: ({ settings }) => configure(room, settings),
    }),
    rename_secret: modelTool({
      description: "Gives a secret that the user pasted another name.",
      input: z.strictObject({ name: secretName, to: secretName }),
      run: async ({ name, to }) => (await keyring()).rename(name, to),
    }),
    ask_user: modelTool({
      description: "Asks the user for a value that you lack, and ends your turn.",
      input: z.strictObject({
        name: secretName.describe("What the value is called, such as AccountId or API_KEY."),
        secret: z.boolean().describe("It is a credential."),
        why: z.string().max(1000).describe("What it is for, and where to find it."),
      }),
      async run({ name, secret, why }) {
        const used = secretsIn((await room.read()).progress.settings ?? {});
        const untried = (await (await keyring()).pasted.list()).filter(
          (each) => each.origins.length === 0 && !used.includes(each.name),
        );
        throw secret && untried.length > 0 ? spareHint(untried.map((each) => each.name)) : askForSetting(name, secret, why);
      },
    }),
  };
}
