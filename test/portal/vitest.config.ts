import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/portal/**/*.browser.ts"],
    globalSetup: ["test/support/user-folder.ts", "test/portal/support/launch-browser.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000 } },
    isolate: false,
    maxWorkers: 1,
  },
});
