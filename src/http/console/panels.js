// What only the owner sees: Pause, the calls, doctor's checks and the clients' configurations.

import { request } from "./daemon.js";
import { byId, element, say } from "./dom.js";

let lastCalls = "[]";
let switches = 0;

// Returns whether there is a new call.
export async function refreshActivity() {
  const switchesBefore = switches;
  const { paused, calls } = await request("GET", "/console/activity");
  // An answer that crossed a click on the switch is older than what the switch shows.
  if (switches === switchesBefore) showPause(paused);
  if (JSON.stringify(calls) === lastCalls) return false;
  lastCalls = JSON.stringify(calls);
  byId("call-list").replaceChildren(...calls.map(callRow));
  byId("no-calls").hidden = calls.length > 0;
  return true;
}

function callRow({ time, who, tool, outcome, ms }) {
  const at = new Date(time);
  const when = at.toDateString() === new Date().toDateString() ? at.toLocaleTimeString() : at.toLocaleString();
  const details = element("span", "hint", `${when} · ${who} · ${ms} ms`);
  return element("li", "", element("code", "", tool), element("span", `badge ${outcome}`, outcome), details);
}

function showPause(paused) {
  byId("pause").setAttribute("aria-checked", paused);
  byId("paused").hidden = !paused;
}

export async function togglePause() {
  const wanted = byId("pause").getAttribute("aria-checked") !== "true";
  const { paused } = await request("PUT", "/console/pause", { paused: wanted });
  switches += 1;
  showPause(paused);
}

export async function examine() {
  if (byId("examine").ariaDisabled === "true") return;
  byId("examine").ariaDisabled = "true";
  say("verdict", "Trying each capability…");
  try {
    const checks = await request("POST", "/doctor");
    checks.sort((a, b) => a.ok - b.ok);
    byId("checks").replaceChildren(...checks.map(checkRow));
    say("verdict", `${checks.filter((check) => check.ok).length} of ${checks.length} pass`);
  } catch (error) {
    say("verdict", error.message);
  }
  byId("examine").ariaDisabled = "false";
}

function checkRow({ name, ok, essential, ms, detail, fix }) {
  const [style, word] = ok ? ["done", "ok"] : essential ? ["failed", "failed"] : ["refused", "warning"];
  const heading = [element("span", `badge ${style}`, word), element("h3", "", name), element("span", "hint", `${ms} ms`)];
  return element("li", "", ...heading, element("p", "hint", detail), element("p", "fix", fix ?? ""));
}

export async function showClients() {
  const forms = await request("GET", "/console/clients");
  const form = document.querySelector("[name=form]:checked").value;
  for (const intro of document.querySelectorAll("[data-form]")) intro.hidden = intro.dataset.form !== form;
  byId("configs").replaceChildren(...forms[form].map(configRow));
}

function configRow({ client, place, text }) {
  const block = element("pre", "", text);
  const copy = element("button", "", "Copy");
  copy.ariaLabel = `Copy the configuration for ${client}`;
  copy.onblur = () => (copy.textContent = "Copy");
  copy.onclick = () => {
    // navigator.clipboard does not exist over plain HTTP on a LAN.
    getSelection().selectAllChildren(block);
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  const where = element("span", "hint", place === "run" ? "Run this" : place);
  return element("li", "", element("div", "", element("h3", "", client), where), copy, block);
}
