import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { resolve, sep } from "node:path";
import { PenstockError } from "../../core/errors.ts";
import type { LocalLocation } from "../../manifest/file/spec.ts";
import type { Policy } from "../../ports/platform.ts";
import type { Location } from "./location.ts";
import { isWithin, locationIn, type Tree } from "./tree.ts";

const CHUNK_BYTES = 512 * 1024;

const withSlashes = (path: string): string => path.replaceAll(sep, "/");

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
  throw error;
}

const disk: Tree = {
  isLocal: true,
  realPath: (path) => realpath(path).then(withSlashes, unlessMissing),
  children: async (folder) =>
    (await readdir(folder, { withFileTypes: true })).map((child) => ({ name: child.name, isFolder: child.isDirectory() })),
  async facts(path) {
    const found = await stat(path, { bigint: true }).catch(unlessMissing);
    if (!found) return undefined;
    // A copy can keep the time of modification, but not that of the last change.
    const version = `${found.size}-${found.mtimeNs}@${found.ctimeNs}`;
    return { isFile: found.isFile(), size: Number(found.size), modifiedAt: Number(found.ctimeMs), version };
  },
  read: (path, start, end) => createReadStream(path, { start, end: end - 1, highWaterMark: CHUNK_BYTES }),
  close: async () => undefined,
};

const realPathOf = (path: string): Promise<string | undefined> => disk.realPath(path).catch(() => undefined);

/** The folder's real path, if it exists. Of one that is not allowed, it does not tell even that. */
export async function allowedFolder(spec: LocalLocation, policy: Policy): Promise<string | undefined> {
  const path = withSlashes(resolve(spec.folder ?? "", spec.path));
  const real = await realPathOf(path);
  if (spec.isTrusted) return real;
  // A secret in the path could be changed to lead anywhere, after the path was checked.
  for (const entry of spec.path.includes("{{") ? [] : (policy.allowPaths ?? [])) {
    const allowed = [await realPathOf(entry), real === undefined ? withSlashes(resolve(entry)) : undefined];
    if (allowed.some((folder) => folder !== undefined && isWithin(real ?? path, folder))) return real;
  }
  throw new PenstockError(
    "permission_denied",
    `The folder ${spec.path} is not under PENSTOCK_ALLOW_PATHS, which the operator sets. ` +
      "Only the local command line may name any other.",
  );
}

export async function openFolder(spec: LocalLocation, policy: Policy): Promise<Location> {
  const root = await allowedFolder(spec, policy);
  if (root !== undefined && !(await disk.facts(root))?.isFile) return locationIn(disk, root, `the folder ${spec.path}`);
  throw new PenstockError(
    "not_found",
    root === undefined
      ? `There is no folder ${resolve(spec.folder ?? "", spec.path)}. location.path is relative to the document.`
      : `${spec.path} is a file. Put its folder in location.path, and its name in the node's glob.`,
  );
}
