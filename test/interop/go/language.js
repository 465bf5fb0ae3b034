import { join } from "node:path";

export default ({ cache, checkout }) => ({
  toolchain: [["go", "version"]],
  fetch: [
    ["go", "mod", "download"],
    ["go", "-C", join(checkout, "examples/go"), "mod", "download"],
  ],
  build: [["go", "build", "-o", `${cache}/`, "."]],
  drivers: [
    {
      name: "go",
      command: [join(cache, "driver")],
      // The recipe of docs/security.md for Linux. Elsewhere the driver uses that page's other recipe.
      env: ({ INTEROP_CA_FILE }) => (process.platform === "linux" ? { SSL_CERT_FILE: INTEROP_CA_FILE } : {}),
    },
  ],
  example: { command: ["go", "run", "."], cwd: join(checkout, "examples/go") },
});
