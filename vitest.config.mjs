import { defineConfig } from "vitest/config";

const suite = (name, folders, options) => ({
  test: {
    name,
    include: folders.map((folder) => `test/${folder}/**/*.test.ts`),
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxConcurrency: 3,
    ...options,
  },
});

const REHEARSED = { testTimeout: 300_000, fileParallelism: false, globalSetup: "test/cloud/setup.ts" };

export default defineConfig({
  test: {
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    // Most tests wait on a server or a child process, so no core is kept back for the runner.
    maxWorkers: "100%",
    projects: [
      suite("node", ["unit", "contract", "e2e"]),
      suite("real", ["real"], { testTimeout: 300_000 }),
      suite("web", ["web"], { testTimeout: 240_000, fileParallelism: false, expect: { poll: { timeout: 30_000 } } }),
      suite("chaos", ["chaos"]),
      suite("limits", ["limits"], { testTimeout: 240_000, execArgv: ["--max-old-space-size=768"] }),
      suite("bench", ["bench"], { testTimeout: 1_800_000 }),
      suite("eval", ["eval"], { testTimeout: 1_800_000 }),
      suite("cloud", ["cloud"], REHEARSED),
      suite("cloud-chaos", ["cloud-chaos"], { ...REHEARSED, testTimeout: 900_000, fileParallelism: true }),
    ],
  },
});
