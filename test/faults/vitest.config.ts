import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/faults/**/*.fault.ts"],
    globalSetup: ["test/support/user-folder.ts"],
    // Long enough for the full form of any part that does not set its own.
    testTimeout: 20 * 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    // Each part prints its figures.
    disableConsoleIntercept: true,
    maxWorkers: 1,
  },
});
