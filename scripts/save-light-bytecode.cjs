// Runs the built command line on its arguments, and saves the bytecode of the functions that this called.
const { writeFileSync } = require("node:fs");
const { cachePathOf, loadPart } = require("../dist/penstock.cjs");

const { filename, script } = loadPart("main", true);
process.on("exit", () => writeFileSync(cachePathOf(filename, true), script.createCachedData()));
