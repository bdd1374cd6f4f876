// Reads `Wanted` as JSON from stdin. Prints them as one text, or says on stderr why they cannot be deployed.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { isError, problem } from "../shared/connectors/invalid.ts";
import { findBuiltIn } from "../shared/connectors/library.ts";
import { declaredParameters } from "../shared/manifest/declared-parameters.ts";
import {
  type Checked,
  type ConnectionDocument,
  type ConnectorDocument,
  checkDocuments,
  type Diagnostic,
  type Document,
  UnreadableError,
} from "../shared/manifest/documents.ts";
import type { FileSpec } from "../shared/manifest/file/spec.ts";
import { withListedFiles } from "../shared/manifest/tap/listed-files.ts";
import { tapOf } from "../shared/manifest/tap/settings.ts";
import { referencedSecret } from "../shared/secrets/references.ts";
import type { Wanted } from "./documents.ts";
import type { DocumentSource } from "./props.ts";

const problems: string[] = [];

function tell(place: string, diagnostics: readonly Diagnostic[]): void {
  for (const { line, path, message, hint } of diagnostics.filter(isError)) {
    problems.push(`${place}${line ? `:${line}` : ""}: ${path && `${path}: `}${message}${hint ? ` (${hint})` : ""}`);
  }
}

function checkText(text: string): Promise<Checked> {
  return checkDocuments(text).catch((error: unknown) =>
    error instanceof UnreadableError
      ? { documents: [], sources: [], diagnostics: [problem("", error.message)] }
      : Promise.reject(error),
  );
}

function textsOf(source: DocumentSource, index: number): [place: string, text: string][] {
  if (typeof source !== "string") return [[`documents[${index}]`, JSON.stringify(source, null, 2)]];
  if (existsSync(source) && !statSync(source).isDirectory()) return [[source, readFileSync(source, "utf8")]];
  const names = existsSync(source) ? readdirSync(source, { recursive: true, encoding: "utf8" }) : [];
  const files = names.filter((name) => /\.(ya?ml|json)$/i.test(name)).sort();
  if (files.length === 0) problems.push(`${source}: there is no such file, and no such folder with a YAML or JSON file`);
  return files.flatMap((name) => textsOf(join(source, name), index));
}

/** The text is uploaded as it is, so it must be known to hold no secret. */
async function exposedSecrets({ spec, diagnose }: ConnectionDocument, all: readonly Document[]): Promise<Diagnostic[]> {
  const written = Object.entries(spec.parameters ?? {}).filter(([, value]) => value !== "" && !referencedSecret(value));
  if (written.length === 0) return [];
  const own = all.find(({ kind, name }) => kind === "Connector" && name.toLowerCase() === spec.connector.toLowerCase());
  const connector = own?.kind === "Connector" ? own : await findBuiltIn(spec.connector);
  if (!connector) {
    const message = "is neither built in nor among the documents, so its secret parameters cannot be told from the others";
    return [diagnose("error", ["spec", "connector"], message, "add the connector's document")];
  }
  const declared = declaredParameters(connector.type, connector.spec);
  return written.flatMap(([name]) => {
    const path = ["spec", "parameters", name];
    if (!declared[name]) return diagnose("error", path, `${spec.connector} has no such parameter`);
    const hint = `write "{{secret:${name}}}", and after deploying run: penstock secret set ${name}`;
    return declared[name].secret ? diagnose("error", path, "a secret's value cannot be deployed", hint) : [];
  });
}

/** What the deployment itself would refuse, at the cost of a rollback. */
function unrunnable({ type, spec, diagnose }: ConnectorDocument, allowTaps = false): Diagnostic[] {
  if (!allowTaps && tapOf(type, spec)) return [diagnose("error", ["spec"], "this deployment runs no taps", "set allowTaps")];
  if (type !== "file" || (spec as FileSpec).location.type !== "local") return [];
  return [diagnose("error", ["spec", "location"], "a deployment cannot read a folder of this machine", "use s3 or sftp")];
}

const { sources, allowTaps } = (await json(process.stdin)) as Wanted;
const found: { place: string; document: Document }[] = [];
for (const [place, text] of sources.flatMap(textsOf)) {
  const { documents, diagnostics } = await withListedFiles(text, dirname(place)).then(checkText, (error) => ({
    documents: [],
    diagnostics: [problem("", error.message)],
  }));
  tell(place, diagnostics);
  found.push(...documents.map((document) => ({ place, document })));
}
const all = found.map(({ document }) => document);
// A directive, such as %YAML, may stand only at the top of a file.
const whole = all.map(({ text }) => text.replace(/^%.*\n/gm, "")).join("\n---\n");
if (problems.length === 0) {
  for (const { place, document } of found) {
    tell(place, document.kind === "Connection" ? await exposedSecrets(document, all) : unrunnable(document, allowTaps));
  }
  for (const { line: _, ...rest } of (await checkText(whole)).diagnostics) tell(found[rest.document]?.place ?? "", [rest]);
}
if (problems.length === 0) process.stdout.write(whole);
else {
  console.error(problems.join("\n"));
  process.exitCode = 1;
}
