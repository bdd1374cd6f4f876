#!/usr/bin/env node
// Starts the built command line from the bytecode that the build saved. Node 20 has no compile cache of its own, and none for
// ES modules. Under another release of Node than the build's, the source is compiled as usual.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

const PART = "part:";
/** These use little of the main part, and start sooner from bytecode of only that. Anything else is compiled when it is called. */
const LIGHT_COMMANDS = ["validate", "help", "--help", "-h", "--version", "-V"];
const loaded = new Map();

function cachePathOf(filename, isLight) {
  return `${filename}.${process.version}-${process.platform}-${process.arch}${isLight ? "-light" : ""}.cache`;
}

/** The build writes only ASCII, which needs no decoding. */
function compile(filename, isLight) {
  const cachePath = cachePathOf(filename, isLight);
  const cachedData = existsSync(cachePath) ? readFileSync(cachePath) : undefined;
  return new Script(readFileSync(filename, "latin1"), { filename, cachedData });
}

function loadPart(name, isLight) {
  if (!loaded.has(name)) {
    const filename = join(__dirname, "cli", `${name}.js`);
    const part = { exports: {}, filename, script: compile(filename, isLight) };
    loaded.set(name, part);
    part.script.runInThisContext()(part, part.exports, load, pathToFileURL(filename).href);
  }
  return loaded.get(name);
}

function load(id) {
  return id.startsWith(PART) ? loadPart(id.slice(PART.length)).exports : require(id);
}

module.exports = { PART, cachePathOf, compile, loadPart };
if (require.main === module) loadPart("main", LIGHT_COMMANDS.includes(process.argv[2]));
