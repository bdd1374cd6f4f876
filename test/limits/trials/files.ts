import { createHash } from "node:crypto";
import { once } from "node:events";
import { linkSync } from "node:fs";
import { join } from "node:path";
import { parquetMetadata } from "hyparquet";
import { ByteWriter, parquetWriteBuffer } from "hyparquet-writer";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import ssh2 from "ssh2";
import { expect, onTestFinished } from "vitest";
import { openSftp } from "../../../shared/sources/file/sftp.ts";
import { fileConnector, workbookOf } from "../../support/files.ts";
import { failureAfter, GB, SECOND } from "../trial.ts";

/** A Parquet file of one row, whose footer says other things of its row group. */
function parquetDeclaring(group, column = {}) {
  const bytes = parquetWriteBuffer({ columnData: [{ name: "id", data: [1], type: "INT32" }], statistics: false });
  const metadata = parquetMetadata(bytes);
  Object.assign(metadata.row_groups[0].columns[0].meta_data, column);
  const footer = new ByteWriter();
  writeMetadata(footer, { ...metadata, row_groups: [{ ...metadata.row_groups[0], ...group }] });
  const pages = Buffer.from(bytes, 0, bytes.byteLength - metadata.metadata_length - 8);
  return Buffer.concat([pages, Buffer.from(footer.getBuffer()), Buffer.from("PAR1")]);
}

export default {
  async "Files that match a glob"(t, most) {
    t.cap({ seconds: 20 });
    // A file takes only so many links.
    for (let index = 0, first; index <= most; index++) {
      if (index % 1000 === 0) first = t.file(`${index}.csv`, "id\n1\n");
      else linkSync(first, join(t.dir, `${index}.csv`));
    }
    await t.stops(fileConnector(), `More than ${most} files`);
  },

  async "Wildcards in a glob; groups in braces; numbers in a range"(t, stars, groups, numbers) {
    await t.validUpTo(stars, (count) => fileConnector({ glob: `${"a*".repeat(count)}.csv` }), `at most ${stars} wildcards`);
    await t.validUpTo(groups, (count) => fileConnector({ glob: `${"{a,b}".repeat(count)}.csv` }), `at most ${groups} groups`);
    const upTo = (count) => fileConnector({ glob: `part-{1..${count}}.csv` });
    await t.invalid(upTo(numbers + 1), `at most ${numbers} numbers`);
    for (const id of [0, 12, numbers]) t.file(`part-${id}.csv`, `id\n${id}\n`);
    await t.completes(upTo(numbers));
    await t.hasIds([12, numbers]);
  },

  async "A row group of Parquet, which is read whole"(t, gigabytes, values) {
    t.file("a.parquet", parquetDeclaring({ total_byte_size: BigInt(gigabytes * GB) }));
    await t.completes(fileConnector({ glob: "*.parquet" }));
    t.file("b.parquet", parquetDeclaring({ total_byte_size: BigInt(gigabytes * GB + 1) }));
    await t.stops(fileConnector({ glob: "*.parquet" }), `over the limit of ${gigabytes} GB`);
    t.file("b.parquet", parquetDeclaring({}, { num_values: BigInt(values + 1) }));
    await t.stops(fileConnector({ glob: "*.parquet" }), `over the limit of ${values} values`);
    await t.hasIds([1]);
  },

  async "The different texts of a workbook, which are held in memory"(t, most, least) {
    t.cap({ megabytes: 768, seconds: 40 });
    t.file("a.xlsx", workbookOf("", { strings: "<si/>".repeat(most / least + 1) }));
    await t.stops(fileConnector({ glob: "*.xlsx" }), `over the limit of ${most} characters`);
  },

  async "Columns of a worksheet"(t, most) {
    const row = (count, text) => `<row><c t="str"><v>${text}</v></c>${"<c/>".repeat(count - 1)}</row>`;
    t.file("a.xlsx", workbookOf(row(1, "id") + row(most, 1)));
    await t.completes(fileConnector({ glob: "*.xlsx" }));
    t.file("b.xlsx", workbookOf(row(1, "id") + row(most + 1, 2)));
    await t.stops(fileConnector({ glob: "*.xlsx" }), `past the limit of ${most} columns`);
    await t.hasIds([1]);
  },

  async "Waiting for an SFTP server's answer"(_, seconds) {
    const hostKey = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }).private;
    let isAsked = false;
    const server = new ssh2.Server({ hostKeys: [hostKey] }, (client) => {
      client.on("error", () => {}).on("authentication", (login) => login.accept());
      client.on("session", (accept) => accept().on("sftp", (open) => open().on("REALPATH", () => (isAsked = true))));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { port } = server.address();
    const hostFingerprint = `SHA256:${createHash("sha256").update(ssh2.utils.parseKey(hostKey).getPublicSSH()).digest("base64")}`;
    const spec = {
      type: "sftp",
      host: "127.0.0.1",
      port,
      path: "/out",
      username: "acme",
      password: "open sesame",
      hostFingerprint,
    };
    const find = async () => (await openSftp(spec, { allowHosts: [`127.0.0.1:${port}`] })).find("a.csv");
    expect(await failureAfter(seconds * SECOND, find, () => isAsked)).toContain(`no answer in ${seconds} s`);
  },
};
