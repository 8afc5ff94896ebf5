// Doctor's checks and the clients' configurations.

import { request } from "./daemon.js";
import { byId, copyButton, element, prose, say } from "./dom.js";

export async function examine() {
  byId("examine").ariaDisabled = true;
  say("verdict", "Trying each capability…");
  try {
    const checks = await request("POST", "/doctor");
    checks.sort((a, b) => a.ok - b.ok);
    byId("checks").replaceChildren(...checks.map(checkRow));
    say("verdict", `${checks.filter((check) => check.ok).length} of ${checks.length} pass`);
  } catch (error) {
    say("verdict", "Not checked");
    throw error;
  } finally {
    byId("examine").ariaDisabled = false;
  }
}

function checkRow({ name, ok, essential, ms, detail, fix }) {
  const [style, word] = ok ? ["done", "ok"] : essential ? ["failed", "failed"] : ["refused", "warning"];
  const heading = [element("span", `badge ${style}`, word), element("h3", "", name), element("span", "hint", `${ms} ms`)];
  return element("li", "", ...heading, element("p", "hint", ...prose(detail)), element("p", "fix", ...(fix ? prose(fix) : [])));
}

export async function showClients() {
  const { connect, ...forms } = await request("GET", "/console/clients");
  const form = document.querySelector("[name=form]:checked").value;
  const relayOnly = forms.relay.map(({ client }) => client).filter((name) => !forms.http.some(({ client }) => client === name));
  const intro = {
    relay: `These hold no token. Run \`${connect}\` once on the computer to pair it; it also prints them with full paths.`,
    http: `Make a token for each client under Tokens, and put it in place of \`YOUR_TOKEN\`. ${relayOnly.join(" and ")} need the relay.`,
  };
  say("clients-intro", intro[form]);
  byId("configs").replaceChildren(...forms[form].map(configRow));
}

function configRow({ client, place, text }) {
  const block = element("pre", "", text);
  const title = element("div", "", element("h3", "", client), element("span", "hint", place === "run" ? "Run this" : place));
  return element("li", "", title, copyButton(block, `the configuration for ${client}`), block);
}
