import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/user-folder.ts"],
    testTimeout: 30_000,
    hookTimeout: 30_000,
    // Loading the SDKs and warming up Busway for each file would double the suite's time. So files share
    // a worker's modules: what a test replaces is put back, and `vi.mock` cannot be used.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    unstubGlobals: true,
    maxWorkers: "100%",
  },
});
