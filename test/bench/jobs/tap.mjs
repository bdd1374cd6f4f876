// A Singer tap of the benchmark's orders.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { seeded } from "./orders.mjs";

const stream = "items";
if (process.argv.includes("--discover")) {
  console.log(JSON.stringify({ streams: [{ stream, schema: { properties: {} } }] }));
} else {
  const { rows, seed } = JSON.parse(readFileSync(process.argv[process.argv.indexOf("--config") + 1], "utf8"));
  const { orders } = seeded(seed);
  for (let first = 1; first <= rows; first += 1000) {
    const lines = orders(first, 1000).map((record) => `${JSON.stringify({ type: "RECORD", stream, record })}\n`);
    if (!process.stdout.write(lines.join(""))) await once(process.stdout, "drain");
  }
}
