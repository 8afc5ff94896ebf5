import assert from "node:assert/strict";
import { after, test } from "node:test";
import { eventually, launch, start } from "./rig.js";

const browser = await launch();
after(() => browser.close());

// The middle of the Wi-Fi switch, as a share of the screen's width and height.
const WIFI_SWITCH = [0.875, 0.127];

async function onPicture(page, [across, down]) {
  await page.waitForFunction(() => document.getElementById("picture").naturalWidth > 0);
  const { x, y, width, height } = await page.locator("#picture").boundingBox();
  return [x + width * across, y + height * down];
}

// Runs before the page's scripts. Notes each request, and holds each rest of the page until the test ends it.
function watchPace() {
  const realFetch = window.fetch;
  Object.assign(window, { asked: [], rests: [], inFlight: 0, mostInFlight: 0, skippedMs: 0, dumpMs: 0 });
  const realNow = performance.now.bind(performance);
  performance.now = () => realNow() + window.skippedMs;
  window.setTimeout = (end, ms) => window.rests.push({ end, ms });
  window.fetch = (path, options) => {
    const what = JSON.parse(options.body ?? "{}").params?.name ?? path;
    window.asked.push(what);
    window.mostInFlight = Math.max(window.mostInFlight, ++window.inFlight);
    if (what === "get_ui_dump") window.skippedMs += window.dumpMs;
    return realFetch(path, options).finally(() => window.inFlight--);
  };
}

// Waits for the page to rest, and lets it go on as if `skipMs` had passed. Returns the rest and the requests before it.
async function nextRound(page, skipMs = 1e6) {
  await eventually("the page rests", () => page.evaluate(() => window.rests.length > 0));
  return page.evaluate((skipMs) => {
    const [{ end, ms }] = window.rests.splice(0);
    const asked = window.asked.splice(0);
    window.skippedMs += skipMs;
    end();
    return { ms, asked };
  }, skipMs);
}

test("a code logs in for this tab only, and the end of the token logs out", async (t) => {
  const { page, url, cli, logIn, line } = await start(t, browser);
  await page.goto(url);
  await page.getByLabel("Pairing code").fill("0000-0000");
  await page.getByRole("button", { name: "Log in" }).click();
  await page.getByText("That code is wrong").waitFor();

  await logIn();
  await line("Wi-Fi").waitFor();
  assert.deepEqual(await page.context().cookies(), []);
  const [kept, session] = await page.evaluate(() => [localStorage.length, JSON.parse(sessionStorage.session)]);
  assert.equal(kept, 0);
  assert.notEqual(session.token, cli("token", "show").trim());
  assert.ok(Math.abs(session.expires - Date.now() / 1000 - 12 * 3600) < 600);

  cli("token", "revoke", "owner");
  await page.getByText("The log-in has ended").waitFor();
  assert.equal(await line("Wi-Fi").count(), 0);
});

test("the picture and the outline point at each other, and both take taps", async (t) => {
  const { page, logIn, line, state } = await start(t, browser);
  await logIn();
  await line("#wifi_switch on").hover();
  const [x, y] = await onPicture(page, WIFI_SWITCH);
  const box = await page.locator("#highlight").boundingBox();
  assert.ok(Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 3);

  await page.mouse.move(...(await onPicture(page, [0.3, 0.44])));
  assert.match(await page.locator(".line.linked").textContent(), /All items/);
  await page.mouse.click(x, y);
  await line("#wifi_switch off").waitFor();
  assert.equal(state().ui.wifi, false);

  const idle = () => page.locator("#phone[aria-busy=false]").waitFor();
  await idle();
  await line("All items").press("Enter");
  await line('"Item 2"').waitFor();
  await idle();
  await page.mouse.move(...(await onPicture(page, [0.5, 0.8])));
  await page.mouse.down();
  await page.mouse.move(...(await onPicture(page, [0.5, 0.4])));
  await page.mouse.up();
  await eventually("the list scrolls", () => state().ui.scroll > 400);
  await idle();
  await page.locator("#keys").getByRole("button", { name: "Home" }).click();
  await line("com.android.launcher3").waitFor();
});

test("screen text stays text, and cannot pass for a control", async (t) => {
  const { page, phone, logIn, line } = await start(t, browser);
  const text = '<img src=x onerror="document.title=1"><script>alert(1)</script>\n@123456789 "Pay" [0,0][9,9]';
  phone("set", JSON.stringify({ ui: { stack: [{ App: { package: "com.example.chat", text } }] } }));
  await logIn();
  assert.match(await line("<img src=x").textContent(), /<script>alert\(1\)<\/script>.*Pay/);
  assert.equal(await page.locator("#outline :is(img, script), #outline button:has-text('Pay')").count(), 0);
  assert.equal(await page.title(), "android-mcpd");
});

test("Pause stops an agent but not the owner, and the calls show it", async (t) => {
  const { page, logIn, line, state, agent } = await start(t, browser);
  await logIn();
  await page.getByRole("switch").press("Space");
  await page.getByRole("switch", { checked: true }).waitFor();
  assert.match(await agent("tap_screen", { text: "Bluetooth" }), /paused/);
  await page.locator("#call-list li", { hasText: /tap_screen\s*refused/ }).waitFor();
  await line("Airplane mode").click();
  await eventually("the owner's tap lands", () => state().ui.airplane_mode);

  await page.reload();
  await page.getByRole("switch", { checked: true }).click();
  await page.locator("#paused").waitFor({ state: "hidden" });
  assert.equal(state().ui.bluetooth, false);
  await agent("tap_screen", { text: "Bluetooth" });
  await line('"Bluetooth" on').waitFor();
});

test("a limited log-in gets only what its token may do", async (t) => {
  const { page, phone, logIn, line } = await start(t, browser);
  await logIn("visitor", "screen");
  await line("Bluetooth").click();
  await page.locator("#result.problem", { hasText: "tap_screen" }).waitFor();
  assert.equal(phone("events").trim(), "[]");
  assert.equal(await page.locator("[data-owner]:visible").count(), 0);
});

test("with no rights, the screen and doctor say what to do", async (t) => {
  const { page, logIn, stop } = await start(t, browser, { user: "app" });
  await logIn();
  await page.locator("#no-picture", { hasText: "android-mcpd connect" }).waitFor();
  await page.getByRole("link", { name: "Doctor" }).click();
  await page.locator("#checks li:has(.failed) .fix").first().waitFor();
  await stop();
  await page.getByText("The daemon does not answer").waitFor();
});

test("a dark screen is explained, and can be woken", async (t) => {
  const { page, phone, logIn } = await start(t, browser);
  phone("set", JSON.stringify({ ui: { awake: false } }));
  await logIn();
  await page.locator("#no-picture", { hasText: "the screen may be off" }).waitFor();
  await page.locator("#keys").getByRole("button", { name: "Wake" }).click();
  await page.locator("#no-picture").waitFor({ state: "hidden" });
});

test("a client's configuration can be copied", async (t) => {
  const { page, url, logIn } = await start(t, browser, { permissions: ["clipboard-read"] });
  await logIn();
  await page.getByRole("link", { name: "Clients" }).click();
  await page.getByLabel("HTTP").check();
  await page.locator("#configs pre", { hasText: "YOUR_TOKEN" }).first().waitFor();
  await page.getByRole("button", { name: "Copy the configuration for Cursor" }).click();
  const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
  assert.deepEqual(copied.mcpServers.phone, { url: `${url}/mcp`, headers: { Authorization: "Bearer YOUR_TOKEN" } });
});

test("it slows down while nothing changes, and stops while hidden", async (t) => {
  const { page, logIn } = await start(t, browser);
  await page.addInitScript(watchPace);
  await logIn();
  const rounds = [];
  while (rounds.length < 8) rounds.push(await nextRound(page));
  assert.deepEqual([rounds[0].ms, rounds[7].ms], [400, 5000]);
  assert.equal(rounds.flatMap((round) => round.asked).filter((what) => what === "get_ui_dump").length, 1);
  await eventually("the page rests", () => page.evaluate(() => window.rests.length > 0));
  assert.equal(await page.evaluate(() => window.mostInFlight), 1);

  // A headless page is never hidden, so it is told that it is.
  const setHidden = (value) =>
    page.evaluate(async (value) => {
      window.asked.length = window.rests.length = 0;
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
      await new Promise(requestAnimationFrame);
      return { requests: window.asked.length, timers: window.rests.length };
    }, value);
  assert.deepEqual(await setHidden(true), { requests: 0, timers: 0 });
  assert.ok((await setHidden(false)).requests > 0);
});

test("a slow dump is repeated only after a longer rest", async (t) => {
  const { page, phone, logIn, line } = await start(t, browser);
  await page.addInitScript(watchPace);
  await page.addInitScript(() => (window.dumpMs = 1e6));
  await logIn();
  await line("Wi-Fi").waitFor();
  phone("show", "form");
  await nextRound(page, 3e6);
  await page.getByText("Older than the picture").waitFor();
  assert.deepEqual((await nextRound(page, 2e6)).asked, ["/console/activity", "get_screenshot"]);
  await line("Submit").waitFor();
});

const SIZES = { laptop: { width: 1200, height: 720 }, phone: { width: 360, height: 780 } };
for (const [device, viewport] of Object.entries(SIZES)) {
  test(`every view fits a ${device}, light and dark`, async (t) => {
    const { page, url, logIn, line, agent } = await start(t, browser, { viewport, hasTouch: device === "phone" });
    async function look(view) {
      const backgrounds = new Set();
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
        backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
        const folder = process.env.SCREENSHOTS;
        if (folder) await page.screenshot({ path: `${folder}/${device}-${colorScheme}-${view}.png` });
      }
      assert.equal(backgrounds.size, 2);
    }
    await page.goto(url);
    await look("login");
    await agent("get_device_info");
    await agent("launch_app", { app: "Settings" });
    await agent("get_ui_dump");
    await agent("send_sms", { to: "10086", text: "Hello" });
    await agent("tap_screen", { text: "Bluetooth" });
    await logIn();
    await line('"Bluetooth" on').waitFor();
    await page.mouse.move(...(await onPicture(page, [0.3, 0.2])));
    await look("screen");
    for (const [view, row] of [["Calls", "#call-list li"], ["Doctor", "#checks li"], ["Clients", "#configs li"]]) {
      await page.getByRole("link", { name: view }).click();
      await page.locator(row).first().waitFor();
      await look(view.toLowerCase());
    }
  });
}
