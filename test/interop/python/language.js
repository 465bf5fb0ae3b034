import { join } from "node:path";

const isWindows = process.platform === "win32";

export default ({ cache, checkout }) => {
  const systemPython = isWindows ? "python" : "python3";
  const python = join(cache, isWindows ? "Scripts" : "bin", "python");
  return {
    toolchain: [[systemPython, "-c", "import ensurepip, sys, venv; assert sys.version_info >= (3, 11)"]],
    fetch: [
      [systemPython, "-m", "venv", cache],
      [python, "-m", "pip", "install", "--quiet", "--requirement", "requirements.txt"],
    ],
    drivers: [
      { name: "python", command: [python, "driver.py", "sync"] },
      { name: "python-async", command: [python, "driver.py", "async"] },
    ],
    example: { command: [python, "hello.py"], cwd: join(checkout, "examples/python") },
  };
};
