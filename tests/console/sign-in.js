// The owner at a browser, for tests/interop. Each line of stdin is JSON: the `url` of a sign-in page and the pairing
// `codes` to type in turn. The answer is the page's text before each code, and the address at which the browser ends.
// With SCREENSHOTS=FOLDER it saves the page there, on a laptop and a phone.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { launch } from "./rig.js";

const VIEWS = { laptop: [1280, 800, "light"], phone: [360, 740, "dark"] };

async function save(page, step) {
  for (const [name, [width, height, colorScheme]] of Object.entries(VIEWS)) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `sign-in-${step}-${name}.png`), fullPage: true });
  }
}

const browser = await launch();
// The owner accepts the self-signed certificate.
const page = await browser.newPage({ ignoreHTTPSErrors: true });
page.setDefaultTimeout(90_000);
for await (const line of createInterface({ input: process.stdin })) {
  const { url, codes } = JSON.parse(line);
  const shown = [];
  await page.goto(url);
  for (const code of codes) {
    shown.push(await page.getByRole("main").innerText());
    if (process.env.SCREENSHOTS) await save(page, shown.length);
    await page.getByLabel("Pairing code").fill(code);
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Allow" }).click()]);
  }
  console.log(JSON.stringify({ shown, url: page.url() }));
}
await browser.close();
