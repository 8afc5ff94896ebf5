// A daemon on a simulated phone of its own, and a browser page pointed at it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const SIMULATOR = join(process.env.BINARIES, "simulated-phone");
const DAEMON = join(process.env.BINARIES, "android-mcpd");
const PATIENCE_MS = 90_000;

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM });

export async function eventually(what, holds) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await sleep(50)) {
    assert.ok(Date.now() < deadline, `never happened: ${what}`);
  }
}

// Everything ends with the test, which fails if the page threw, broke its policy or asked another host for anything.
export async function start(test, browser, { user = "shell", ...contextOptions } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "console-"));
  const phone = (command, ...args) => execFileSync(SIMULATOR, [command, folder, ...args], { encoding: "utf8" });
  const cli = (...args) => phone("run", user, DAEMON, ...args);
  phone("create");
  // Few pixels, since the daemon is an unoptimised build.
  phone("set", JSON.stringify({ display: { width: 540, height: 1200, density: 210, legible: true } }));
  phone("show", "settings");
  // It never answers the shell user, and doctor would wait for it.
  phone("refuse", "termux-api");

  const daemon = spawn(SIMULATOR, ["run", folder, user, DAEMON, "--port", "0"]);
  const ended = once(daemon, "exit");
  const stop = () => daemon.kill() && ended;
  const url = await new Promise((resolve, reject) => {
    const watch = (line) => line.includes(" serves ") && resolve(new URL(line.split(" ").at(-1)).origin);
    for (const input of [daemon.stdout, daemon.stderr]) createInterface({ input }).on("line", watch);
    ended.then(() => reject(new Error("the daemon ended before it served")));
  });

  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...contextOptions });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
  test.after(async () => {
    await context.close();
    await stop();
    rmSync(folder, { recursive: true, maxRetries: 5 });
    assert.deepEqual(faults, []);
  });

  return {
    page, url, phone, cli, stop,
    state: () => JSON.parse(phone("state")),
    line: (text) => page.locator("#outline .line", { hasText: text }),
    async logIn(...pairArguments) {
      await page.goto(url);
      await page.getByLabel("Pairing code").fill(/Pairing code: (\S+)/.exec(cli("pair", ...pairArguments))[1]);
      await page.keyboard.press("Enter");
      await page.getByRole("button", { name: "Log out" }).waitFor();
    },
    // A call by an agent that holds the owner's lasting token.
    async agent(name, args = {}) {
      const headers = { Authorization: `Bearer ${cli("token", "show").trim()}`, "Content-Type": "application/json" };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
      return (await (await fetch(`${url}/mcp`, { method: "POST", headers, body })).json()).result.content[0].text;
    },
  };
}
