import { pipeline, type Transform } from "node:stream";
import { type Body, spool } from "../core/body.ts";
import { messageOf, PenstockError } from "../core/errors.ts";
import { NetworkError } from "./failure.ts";

/** Real data shrinks to a tenth or a fiftieth. A body may always expand to the floor. */
const MAX_RATIO = 500;
const EXPANSION_FLOOR = 256 * 1024 * 1024;
const CHUNK = { chunkSize: 128 * 1024 };

type Zlib = typeof import("node:zlib");

const DECODERS: Readonly<Record<string, (zlib: Zlib, body: Body) => Transform>> = {
  gzip: (zlib) => zlib.createGunzip(CHUNK),
  "x-gzip": (zlib) => zlib.createGunzip(CHUNK),
  // Servers send deflate with and without its zlib header.
  deflate: (zlib, { buffer }) => (((buffer?.[0] ?? 8) & 15) === 8 ? zlib.createInflate(CHUNK) : zlib.createInflateRaw(CHUNK)),
  br: (zlib) => zlib.createBrotliDecompress(CHUNK),
};

export const ACCEPT_ENCODING = "gzip, br";

const spoken = (bytes: number): string => (bytes % 2 ** 30 === 0 ? `${bytes / 2 ** 30} GB` : `${Math.floor(bytes / 2 ** 20)} MB`);

export function tooLarge(maxBytes: number, why = ""): PenstockError {
  return new PenstockError("resource_exhausted", `The answer is over the limit of ${spoken(maxBytes)}${why}.`);
}

export async function* limited(chunks: AsyncIterable<Buffer>, maxBytes: number, why?: string): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge(maxBytes, why);
    yield chunk;
  }
}

async function* expanded(body: Body, decoder: Transform, coding: string): AsyncIterable<Buffer> {
  try {
    yield* pipeline(body.stream(), decoder, () => {});
  } catch (cause) {
    throw new NetworkError(`the ${coding} body is cut short or damaged (${messageOf(cause)})`, true, { cause });
  }
}

/** Undoes `Content-Encoding`, and disposes of the encoded body. A label that is no coding, such as `utf-8`, is passed over. */
export async function decodeContent(encoded: Body, header: string, maxBytes: number, scratch: string): Promise<Body> {
  const limit = Math.min(maxBytes, Math.max(EXPANSION_FLOOR, encoded.bytes * MAX_RATIO));
  const rule = `${MAX_RATIO} times the size that was sent, and at least ${spoken(EXPANSION_FLOOR)}`;
  const why = limit < maxBytes ? ` once it is expanded (${rule})` : "";
  let body = encoded;
  for (const coding of header
    .toLowerCase()
    .split(/\s*,\s*/)
    .reverse()) {
    const from = body;
    if (from.bytes === 0 || !Object.hasOwn(DECODERS, coding)) continue;
    const decoder = DECODERS[coding]?.(process.getBuiltinModule("node:zlib"), from) as Transform;
    body = await spool(limited(expanded(from, decoder, coding), limit, why), scratch).finally(() => from.dispose());
  }
  return body;
}
