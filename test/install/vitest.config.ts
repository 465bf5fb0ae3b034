import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/install/*.install.ts"],
    globalSetup: ["test/support/user-folder.ts"],
    testTimeout: 60_000,
    hookTimeout: 600_000,
  },
});
