import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { PenstockError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { checkFormat, FORMAT } from "../core/stored.ts";
import type { Platform } from "../ports/platform.ts";
import type { Secrets } from "../ports/secrets.ts";

/** Encrypts what must be kept outside the secret store and may hold a secret: tokens, checkpoints, links. */
export interface Sealer {
  seal(value: Json): string;
  open<T>(sealed: string): T;
}

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

function sealerOf(key: Buffer): Sealer {
  return {
    seal(value: Json): string {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, key, nonce);
      const parts = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()];
      return `${FORMAT}.${Buffer.concat(parts).toString("base64url")}`;
    },
    open<T>(sealed: string): T {
      const [format, text = ""] = sealed.split(".");
      checkFormat(Number(format), "A sealed value");
      const bytes = Buffer.from(text, "base64url");
      try {
        const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
        decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
        return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString());
      } catch (cause) {
        const message = "A sealed value cannot be opened: it is damaged, or the project's sealing key has been replaced.";
        throw new PenstockError("data_loss", message, { cause });
      }
    },
  };
}

const sealers = new WeakMap<Secrets, Map<string, Sealer>>();

/** The project's key is made on first use. */
export async function projectSealer({ secrets }: Pick<Platform, "secrets">, project: string): Promise<Sealer> {
  const known = sealers.get(secrets) ?? new Map<string, Sealer>();
  sealers.set(secrets, known);
  let sealer = known.get(project);
  if (!sealer) {
    const name = `${project}/sealing-key`;
    const key = (await secrets.get(name)) ?? (await secrets.create(name, randomBytes(32).toString("base64")));
    sealer = sealerOf(Buffer.from(key, "base64"));
    known.set(project, sealer);
  }
  return sealer;
}
