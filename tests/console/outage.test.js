import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, says, start } from "./rig.js";

const browser = await launch();
after(() => browser.close());

const NO_ANSWER = "The daemon does not answer. Check that it runs, and the cable or network.";
const NOT_YET = "Not paused yet: agents may still act. This page keeps trying.";

test("a frozen daemon is told as that, and a Pause meanwhile takes effect", async (t) => {
  const { page, logIn, line, signal, agent, phone } = await start(t, browser);
  await logIn();
  await line("Wi-Fi").waitFor();
  signal("SIGSTOP");
  await page.getByRole("switch").click();
  await says(page.locator(".banner"), `${NOT_YET}\n${NO_ANSWER}`);
  await line("Bluetooth").click();
  await says(page.locator("#result"), "The daemon does not answer, so nothing was sent.");
  signal("SIGCONT");
  await says(page.locator(".banner"), "Paused. Agents can still read, but their actions are refused until you resume.");
  assert.match(await agent("tap_screen", { text: "Bluetooth" }), /paused/);
  assert.equal(phone("events").trim(), "[]");
});

test("a Pause that is lost is sent again, and one that fails says so until the next", async (t) => {
  const { page, logIn } = await start(t, browser);
  await logIn();
  await page.route("**/console/pause", (route) => route.fulfill({ status: 500, json: { error: { message: "The disk is full." } } }), { times: 1 });
  await page.getByRole("switch").click();
  await says(page.locator("#pause-problem"), "Not paused. The disk is full.");
  for (let polls = 0; polls < 2; polls++) await page.waitForResponse(/activity/);
  await says(page.locator("#pause-problem"), "Not paused. The disk is full.");

  await page.route("**/console/pause", (route) => route.abort(), { times: 2 });
  await page.getByRole("switch").click();
  await page.getByRole("switch", { checked: true }).waitFor();
  await says(page.locator("#pause-problem"), "");
});

test("a view that was opened in an outage fills afterwards, and the banner stays in sight", async (t) => {
  const { page, logIn, line, open } = await start(t, browser, { viewport: { width: 390, height: 720 } });
  await logIn();
  await line("Wi-Fi").waitFor();
  for (const [view, row] of [["Clients", "#configs li"], ["Doctor", "#checks li"], ["Tokens", "#token-list li"]]) {
    await page.route("**", (route) => route.abort());
    await page.locator("main li:visible, .line:visible").last().scrollIntoViewIfNeeded();
    await says(page.locator("#outage"), NO_ANSWER);
    assert.ok((await page.locator("#outage").boundingBox()).y > 0);
    await open(view);
    await page.waitForEvent("requestfailed");
    await page.unroute("**");
    await page.locator(row).first().waitFor();
    await says(page.locator(".banner"), "");
  }
});
