import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fileBody } from "../../../shared/core/body.ts";
import { readZip } from "../../../shared/records/decode/archive.ts";
import { Undecodable } from "../../../shared/records/decode/index.ts";
import { zipOf as archiveOf } from "../../support/archives.mjs";
import { testFolder } from "../../support/platform.ts";
import { decodeAll } from "../../support/records.ts";

const zipOf = (files, checksum) => archiveOf(files, { deflates: true, checksum });

const gzip = { format: "csv", compression: "gzip" };
const zip = { format: "csv", compression: "zip" };

test("gzip, and gzip that was expanded on its way", async () => {
  for (const body of [gzipSync("a\n1\n"), "a\n1\n"]) expect((await decodeAll(body, gzip)).records).toEqual([{ a: "1" }]);
});

test("every data file of a zip is read, in name order", async () => {
  const bytes = zipOf({ "b.csv": "a\n3\n", "dir/": "", "a.csv": "a\n1\n2\n", "__MACOSX/._a.csv": "x\ny\n", "c.csv": "" });
  const path = join(testFolder(), "all.zip");
  writeFileSync(path, bytes);
  for (const body of [bytes, fileBody(path)]) {
    expect(await decodeAll(body, zip)).toMatchObject({
      records: [{ a: "1" }, { a: "2" }, { a: "3" }],
      count: 3,
      last: { a: "3" },
    });
  }
  expect((await decodeAll(zipOf({ "a.csv": "a\n1\n" }), zip)).records).toEqual([{ a: "1" }]);
});

test("files of a zip on disk can be left part of the way through, side by side", async () => {
  const text = Array.from({ length: 200_000 }, (_, n) => (Math.imul(n, 0x9e3779b1) >>> 0).toString(36)).join("\n");
  const path = join(testFolder(), "large.zip");
  writeFileSync(path, zipOf({ "a.csv": text }));
  const archive = await readZip(fileBody(path));
  const [file] = archive.files;
  const start = async () => {
    for await (const chunk of file.stream()) return text.startsWith(chunk.toString());
  };
  expect(await Promise.all(Array.from({ length: 20 }, start))).toEqual(Array(20).fill(true));
  expect((await buffer(file.stream())).toString() === text).toBe(true);
  archive.close();
});

test("a compression method that cannot be read is named as the cause", async () => {
  const bytes = zipOf({ "a.csv": "a\n1\n" });
  bytes[bytes.indexOf("PK\x01\x02") + 10] = 12;
  await expect(decodeAll(bytes, zip)).rejects.toThrow(/a.csv in the archive is not stored or deflated/);
});

test("an archive that is cut short or damaged is never a page", async () => {
  await expect(decodeAll(gzipSync("a\n1\n").subarray(0, -3), gzip)).rejects.toThrow(Undecodable);
  await expect(decodeAll(zipOf({ "a.csv": "a\n1\n" }).subarray(0, -3), zip)).rejects.toThrow(Undecodable);
  await expect(
    decodeAll(
      zipOf({ "a.csv": "a\n1\n" }, () => 1),
      zip,
    ),
  ).rejects.toThrow(/checksum/);
});

test.each([-1, 1])("a file in a zip that is off its declared size by %d is refused", async (change) => {
  const bytes = zipOf({ "a.csv": "a\n1\n" });
  bytes[bytes.indexOf("PK\x01\x02") + 24] += change;
  await expect(decodeAll(bytes, zip)).rejects.toThrow(/size that it declares/);
});

test("one that expands past its limit is refused, and leaves nothing behind", async () => {
  const scratch = testFolder();
  const body = Buffer.concat(Array(300).fill(gzipSync(Buffer.alloc(1024 * 1024, 32))));
  await expect(decodeAll(body, { ...gzip, scratch })).rejects.toThrow(/limit of 256 MB/);
  expect(readdirSync(scratch)).toEqual([]);
});
