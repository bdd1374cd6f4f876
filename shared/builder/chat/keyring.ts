import { findConnection } from "../../connections/stored.ts";
import { connectorVault } from "../../connectors/head.ts";
import { PenstockError } from "../../core/errors.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { type SecretInfo, type Vault, vaultOf } from "../../secrets/vault.ts";
import { findPasted, type Pasted, strike } from "./pasted.ts";
import { Asking } from "./questions.ts";
import type { Room } from "./room.ts";

async function valuesIn(vaults: readonly Vault[]): Promise<Pasted[]> {
  const read = async (vault: Vault): Promise<Pasted[]> => {
    const names = (await vault.list()).map(({ name }) => name);
    return Object.entries(await vault.resolve(names, [])).map(([name, value]) => ({ name, value }));
  };
  return (await Promise.all(vaults.map(read))).flat();
}

function redactorOf(secrets: readonly Pasted[]): Redactor {
  const redactor = new Redactor();
  for (const { value } of secrets) redactor.add(value);
  return redactor;
}

/** A secret as it is leaves its name. One that is encoded leaves none. */
function withoutSecrets(text: string, secrets: readonly Pasted[]): string {
  const redactor = redactorOf(secrets);
  const parts = strike(text, secrets).split(/(<redacted:[\w.-]+>)/);
  return parts.map((part, index) => (index % 2 === 0 ? redactor.text(part) : part)).join("");
}

/** The text without this vault's secrets or any other credential, none of which is kept. */
export async function hideSecrets(vault: Vault, text: string): Promise<string> {
  return withoutSecrets(text, [...findPasted(text), ...(await valuesIn([vault]))]);
}

/**
 * The secrets that a chat can name. Those that were pasted into it are the connector's own: no run sees them until a person
 * publishes. Behind them stand those that its connection has already.
 */
export class Keyring {
  readonly pasted: Vault;
  readonly live: Vault;
  readonly #vaults: readonly Vault[];

  private constructor(pasted: Vault, live: Vault, isConnected: boolean) {
    this.pasted = pasted;
    this.live = live;
    this.#vaults = isConnected ? [pasted, live] : [pasted];
  }

  static async of({ platform, project, connector }: Room, connection: string): Promise<Keyring> {
    const isConnected = (await findConnection(platform.store, project, connection)) !== undefined;
    return new Keyring(
      vaultOf(platform, project, connectorVault(connector)),
      vaultOf(platform, project, connection),
      isConnected,
    );
  }

  async list(): Promise<(SecretInfo & { readonly vault: Vault })[]> {
    const lists = await Promise.all(this.#vaults.map(async (vault) => (await vault.list()).map((info) => ({ ...info, vault }))));
    return lists.flat().filter(({ name }, index, all) => all.findIndex((other) => other.name === name) === index);
  }

  /** The values, if a person has let each go to every one of these origins. If not, that is the question. */
  async resolve(names: readonly string[], origins: readonly string[]): Promise<Record<string, string>> {
    const known = await this.list();
    const wanted = known.filter(({ name }) => names.includes(name));
    const absent = names.find((name) => !wanted.some((secret) => secret.name === name));
    if (absent !== undefined) {
      const others = known.map(({ name }) => name).join(", ") || "none";
      throw new PenstockError("failed_precondition", `There is no secret ${absent}. The secrets are: ${others}.`);
    }
    const strange = origins.filter((origin) => wanted.some((secret) => !secret.origins.includes(origin)));
    if (strange.length > 0) {
      const places = strange.map((origin) => (origin.startsWith("tap://") ? `the tap's code (${origin})` : origin));
      const text = `May ${names.join(" and ")} be sent to ${places.join(" and ")}?`;
      throw new Asking({ text, choices: ["allow", "refuse"], subject: { kind: "host", names, origins: strange } });
    }
    return Object.assign({}, ...(await Promise.all(wanted.map(({ name, vault }) => vault.resolve([name], origins)))));
  }

  async approve(names: readonly string[], origins: readonly string[]): Promise<void> {
    for (const { name, vault } of await this.list()) if (names.includes(name)) await vault.approve(name, origins);
  }

  /** Only a pasted secret, since a run may depend on the name of any other. */
  async rename(name: string, to: string): Promise<void> {
    const names = (await this.pasted.list()).map((secret) => secret.name);
    if (!names.includes(name)) throw new PenstockError("not_found", `No secret named ${name} was pasted into this chat.`);
    await this.pasted.rename(name, to);
  }

  async redactor(): Promise<Redactor> {
    return redactorOf(await valuesIn(this.#vaults));
  }

  /**
   * Stores the credentials in a message, and gives what is left of it. `asked` names the secret that it is the answer to, and
   * `prompt` is what the model said just before it.
   */
  async takeFrom(text: string, asked?: string, prompt?: string): Promise<string> {
    const known = await valuesIn(this.#vaults);
    const found = findPasted(text, prompt);
    const isWhole = found.length === 0 || !/\s/.test(text.trim());
    const isAnswer = asked !== undefined && (isWhole || found.length === 1);
    const answer = isAnswer && { name: asked, value: isWhole ? text.trim() : (found[0]?.value ?? "") };
    for (const { name: label, value } of answer ? [answer] : found) {
      if (!answer && known.some((secret) => secret.value === value)) continue;
      let name = label;
      for (let count = 2; !answer && known.some((secret) => secret.name === name); count++) name = `${label}_${count}`;
      await this.pasted.set(name, value, []);
      known.push({ name, value });
    }
    return withoutSecrets(text, known);
  }
}
