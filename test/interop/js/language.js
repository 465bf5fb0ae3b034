import { join } from "node:path";

const driver = (name, sdkPackage) => ({
  name,
  command: [process.execPath, "driver.js", sdkPackage],
  env: ({ INTEROP_CA_FILE }) => ({ NODE_EXTRA_CA_CERTS: INTEROP_CA_FILE }),
});

// Both versions are development dependencies of the project, so there is nothing to fetch.
export default ({ checkout }) => ({
  drivers: [driver("js-7.9", "@azure/service-bus"), driver("js-7.10", "service-bus-next")],
  example: { command: [process.execPath, "main.js"], cwd: join(checkout, "examples/js") },
});
