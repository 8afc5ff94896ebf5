// Starts an unpacked bundle as its makers' library says an app does, against the simulated phone and its adb.
// tests/packaging/run gives the bundle's folder and that of the binaries.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [bundle, binaries] = process.argv.slice(2);
const [simulator, program] = ["simulated-phone", "android-mcpd"].map((name) => join(binaries, name));
const [folder, laptop] = ["phone", "laptop"].map((name) => join(bundle, "..", name));
const phone = (command, ...args) => execFileSync(simulator, [command, folder, ...args], { encoding: "utf8" });

test("the bundle pairs by the code in its settings, and starts again with that code or none", async (t) => {
  phone("create");
  const daemon = spawn(simulator, ["run", folder, "shell", program, "--port", "0"]);
  t.after(() => daemon.kill() && once(daemon, "exit"));
  const [greeting] = await once(createInterface({ input: daemon.stdout }), "line");
  const { port } = new URL(greeting.split(" ").at(-1));

  phone("launcher", "adb", "granted");
  const termux = JSON.parse(phone("env", "app"));
  const adb = join(laptop, "adb");
  mkdirSync(laptop);
  renameSync(join(termux.PREFIX, "bin/adb"), adb);
  const manifest = JSON.parse(readFileSync(join(bundle, "manifest.json")));
  const code = phone("run", "shell", program, "pair").match(/code: (.+)/)[1];
  const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_device_info" } });

  for (const userConfig of [{ adb, code }, { adb, code }, { adb }]) {
    const settings = { manifest, userConfig, extensionPath: bundle, systemDirs: {}, pathSeparator: "/" };
    const { command, args, env } = await getMcpConfigForManifest(settings);
    // The simulated adb finds its phone by Termux's variables.
    const options = { input, encoding: "utf8", env: { ...termux, PATH: process.env.PATH, HOME: laptop, ...env } };
    assert.match(execFileSync(command, [...args, "--port", port], options), /73%/);
  }
  assert.match(phone("run", "shell", program, "token", "list"), /^claude-desktop\t/m);
});
