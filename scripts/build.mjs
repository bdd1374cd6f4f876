// Builds the command line: dist/penstock.cjs, and in dist/cli the parts that it loads, each with its bytecode.
import { execFileSync } from "node:child_process";
import { chmod, copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { build } from "esbuild";
import { cachePathOf, compile, PART } from "../cli/launcher.cjs";

/** Large packages, which would slow every start if they were in the main part. Each is read only when it is first imported. */
const APART =
  /^(\.\/model-sdk\.ts$|@aws-sdk\/|@smithy\/|@platformatic\/kafka$|@duckdb\/node-api$|@hono\/node-server$|@modelcontextprotocol\/|(avsc|croner|html-to-text|hyparquet|hyparquet-compressors|jose|papaparse|pg|picomatch|re2js|saxes|ssh2|yaml|yauzl)($|\/))/;
/** Packages with native code, which Node loads from node_modules. */
const NATIVE = ["*/sshcrypto.node", "cpu-features", "@duckdb/node-bindings", "libsql"];

const BUNDLING = {
  outdir: "dist/cli",
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20.19",
  external: NATIVE,
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "$url" },
  banner: { js: '(function (module, exports, require, $url) { "use strict";' },
  footer: { js: "})" },
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: "external",
  // The other form reads its WebAssembly from a file beside it.
  alias: { "@platformatic/wasm-utils": "@platformatic/wasm-utils/bundled" },
  logLevel: "warning",
};

const parts = {};
const setApart = {
  name: "set-apart",
  setup({ onResolve }) {
    onResolve({ filter: APART }, ({ path, resolveDir }) => {
      const name = path.replace(/\W/g, "_");
      parts[name] = path.startsWith(".") ? resolve(resolveDir, path) : path;
      return { path: PART + name, external: true };
    });
  },
};

await rm(BUNDLING.outdir, { recursive: true, force: true });
await build({ ...BUNDLING, entryPoints: { main: "cli/main.ts" }, plugins: [setApart] });
await build({ ...BUNDLING, entryPoints: parts });
await copyFile("cli/launcher.cjs", "dist/penstock.cjs");
await chmod("dist/penstock.cjs", 0o755);

for (const name of ["main", ...Object.keys(parts)]) {
  const filename = resolve(BUNDLING.outdir, `${name}.js`);
  // esbuild leaves other characters than ASCII only in regular expressions and comments.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  await writeFile(filename, (await readFile(filename, "utf8")).replace(/[\x80-\uffff]/g, escaped));
  // Every function is compiled now. V8 takes bytecode only under the flags that it was saved under, so they are put back first.
  setFlagsFromString("--no-lazy");
  const script = compile(filename);
  setFlagsFromString("--lazy");
  await writeFile(cachePathOf(filename), script.createCachedData());
}
execFileSync(process.execPath, ["scripts/save-light-bytecode.cjs", "validate", "-f", "library/stripe.yaml"], {
  env: {},
  stdio: "pipe",
});
