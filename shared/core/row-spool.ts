import { type Body, bodyOf, spool } from "./body.ts";
import type { Json } from "./json.ts";

async function* linesOf(batches: AsyncIterable<readonly string[]>): AsyncGenerator<Buffer> {
  let comma = "";
  for await (const rows of batches) {
    if (rows.length === 0) continue;
    yield Buffer.from(`${comma}${rows.join()}\n`);
    comma = ",";
  }
}

/** Holds the rows of an answer as JSON until it is whole, on disk if it is large. Dispose of its body. */
export class RowSpool {
  /** What stands between the brackets of the rows' array, with a line for each batch. */
  body: Body = bodyOf(Buffer.alloc(0));

  /** Takes each row as its JSON. */
  async fill(batches: AsyncIterable<readonly string[]>, scratch: string): Promise<void> {
    this.body = await spool(linesOf(batches), scratch);
  }

  async *batches(): AsyncGenerator<Json[][]> {
    let held: Buffer[] = [];
    for await (const chunk of this.body.stream()) {
      let start = 0;
      for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
        const line = Buffer.concat([...held, chunk.subarray(start, end)]).toString();
        yield JSON.parse(`[${line.replace(/^,/, "")}]`);
        held = [];
        start = end + 1;
      }
      held.push(chunk.subarray(start));
    }
  }
}
