import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { promisify } from "node:util";
import { crc32, createGunzip, createInflateRaw } from "node:zlib";
import type { Entry, Options, ZipFile } from "yauzl";
import { type Body, bodyOf, spool } from "../../core/body.ts";
import { messageOf, PenstockError } from "../../core/errors.ts";
import { Pause } from "../../core/pause.ts";
import { total } from "../../core/total.ts";
import { type Decoded, NO_RECORDS, owning, Undecodable } from "./decoded.ts";

const MB = 1024 * 1024;
/** An archive may expand to this many times its size, within these bounds. */
const EXPANSION = { ratio: 200, least: 256 * MB, most: 8192 * MB };
const MAX_ENTRIES = 10_000;
const IN_LARGE_PIECES = { chunkSize: MB / 4 };
const NOT_DATA = /\/$|(?:^|\/)(?:\.|__MACOSX\/)/;

type DecodePlain = (body: Body) => Promise<Decoded>;

const limitOf = (archive: Body): number => Math.min(EXPANSION.most, Math.max(EXPANSION.least, archive.bytes * EXPANSION.ratio));

function tooLarge(archive: Body): Error {
  return new PenstockError(
    "resource_exhausted",
    `The archive of ${archive.bytes} bytes expands past its limit of ${Math.round(limitOf(archive) / MB)} MB ` +
      `(${EXPANSION.ratio} times its size, at least ${EXPANSION.least / MB} MB and at most ${EXPANSION.most / MB} MB).`,
  );
}

/** Counts what comes out of an archive, and tells its faults from those of the disk that it is written to. */
async function* expanded(archive: Body, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const limit = limitOf(archive);
  let total = 0;
  try {
    for await (const chunk of chunks) {
      total += chunk.length;
      if (total > limit) throw tooLarge(archive);
      yield chunk;
    }
  } catch (error) {
    throw damaged(error);
  }
}

function damaged(error: unknown): Error {
  if (error instanceof PenstockError || error instanceof Pause) return error;
  return new Undecodable(`The archive is cut short or damaged (${messageOf(error)}).`);
}

export function gunzipped(archive: Body): AsyncGenerator<Buffer> {
  const bytes = Readable.from(archive.stream(), { highWaterMark: 2 });
  return expanded(
    archive,
    pipeline(bytes, createGunzip(IN_LARGE_PIECES), () => {}),
  );
}

export async function decodeGzip(archive: Body, scratch: string, decode: DecodePlain): Promise<Decoded> {
  return owning(await spool(gunzipped(archive), scratch), decode);
}

async function openZip(archive: Body): Promise<ZipFile> {
  const { default: yauzl } = await import("yauzl");
  const options = { lazyEntries: true, autoClose: false };
  if (archive.buffer) return promisify<Buffer, Options, ZipFile>(yauzl.fromBuffer)(archive.buffer, options);
  return promisify<string, Options, ZipFile>(yauzl.open)(archive.path as string, options);
}

function listEntries(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > MAX_ENTRIES) {
    throw new PenstockError("resource_exhausted", `The archive holds more than the limit of ${MAX_ENTRIES} files.`);
  }
  const entries: Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on("error", reject).on("end", () => resolve(entries.sort((a, b) => (a.fileName < b.fileName ? -1 : 1))));
    zip.on("entry", (entry: Entry) => {
      if (!NOT_DATA.test(entry.fileName)) entries.push(entry);
      zip.readEntry();
    });
    zip.readEntry();
  });
}

/** The library's own streams crash the process when one is left with a read waiting, and they inflate only 16 KB at a time. */
async function storedBytes({ buffer, path }: Body, zip: ZipFile, entry: Entry): Promise<Readable> {
  const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const end = start + entry.compressedSize;
  if (buffer || start === end) return Readable.from(buffer ? bodyOf(buffer.subarray(start, end)).stream() : []);
  return createReadStream(path as string, { start, end: end - 1, highWaterMark: IN_LARGE_PIECES.chunkSize });
}

async function* entryBytes(archive: Body, zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted())
    throw new PenstockError("source_failed", `${entry.fileName} in the archive is encrypted, and cannot be read.`);
  if (!entry.canDecodeFileData()) {
    throw new PenstockError("source_failed", `${entry.fileName} in the archive is not stored or deflated, and cannot be read.`);
  }
  const isDeflated = entry.compressionMethod !== 0;
  const stored = await storedBytes(archive, zip, entry);
  let checksum = 0;
  let size = 0;
  for await (const chunk of isDeflated ? pipeline(stored, createInflateRaw(IN_LARGE_PIECES), () => {}) : stored) {
    size += chunk.length;
    if (size > entry.uncompressedSize) break;
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (size !== entry.uncompressedSize) throw new Error(`${entry.fileName} is not of the size that it declares`);
  if (checksum !== entry.crc32) throw new Error(`${entry.fileName} has a wrong checksum`);
}

export interface Zip {
  /** In name order, without folders and hidden files. `stream` can be called again. */
  readonly files: readonly { readonly name: string; readonly bytes: number; stream(): AsyncGenerator<Buffer> }[];
  close(): void;
}

/** The archive must be in memory or in a file. */
export async function readZip(archive: Body): Promise<Zip> {
  const zip = await openZip(archive).catch((error) => Promise.reject(damaged(error)));
  try {
    const entries = await listEntries(zip);
    // Each file is held to the size that it declares.
    if (total(entries, (entry) => entry.uncompressedSize) > limitOf(archive)) throw tooLarge(archive);
    const files = entries.map((entry) => ({
      name: entry.fileName,
      bytes: entry.uncompressedSize,
      stream: () => expanded(archive, entryBytes(archive, zip, entry)),
    }));
    return { files, close: () => zip.close() };
  } catch (error) {
    zip.close();
    throw damaged(error);
  }
}

/** Every file of the archive, in name order, as one series of records. Only one is expanded at a time. */
export async function decodeZip(archive: Body, scratch: string, decode: DecodePlain): Promise<Decoded> {
  async function* files(): AsyncGenerator<{ decoded: Decoded; isOnly: boolean }> {
    const zip = await readZip(archive);
    try {
      for (const file of zip.files) {
        yield { decoded: await owning(await spool(file.stream(), scratch), decode), isOnly: zip.files.length === 1 };
      }
    } finally {
      zip.close();
    }
  }
  async function* batches(): AsyncGenerator<unknown[]> {
    for await (const { decoded } of files()) {
      try {
        yield* decoded.batches();
      } finally {
        await decoded.dispose();
      }
    }
  }
  let whole = NO_RECORDS;
  for await (const { decoded, isOnly } of files()) {
    if (isOnly || decoded.found === "absent") return decoded;
    await decoded.dispose();
    const last = decoded.count > 0 ? decoded.last : whole.last;
    whole = { ...(whole.count > 0 || decoded.blank ? whole : decoded), count: whole.count + decoded.count, last };
  }
  return { ...whole, batches, dispose: NO_RECORDS.dispose };
}
