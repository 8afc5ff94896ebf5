// Logging in, choosing a view, and the one loop that keeps the page fresh.

import { logIn, logOut, session, takeFarewell } from "./daemon.js";
import { byId, isShown, say } from "./dom.js";
import { examine, refreshActivity, showClients, togglePause } from "./panels.js";
import { refreshScreen, wireScreen } from "./screen.js";

const QUICKEST_MS = 400;
const SLOWEST_MS = 5000;
const VIEWS = ["screen", "calls", "doctor", "clients"];

let stirred = false;
let endRest = () => {};

// Something happened that may change the phone, or what is shown of it: look now.
function stir() {
  stirred = true;
  endRest();
}

// One request at a time, none while the page is hidden, and fewer while nothing changes: the phone is on a battery.
async function keepFresh() {
  for (let restMs = QUICKEST_MS; ; ) {
    let lively = stirred;
    stirred = false;
    try {
      if (session.owner && !document.hidden) lively = (await refreshActivity()) || lively;
      if (byId("live").checked && isShown(byId("phone")) && !document.hidden) {
        lively = (await refreshScreen(lively)) || lively;
      }
      say("trouble", "");
    } catch (error) {
      say("trouble", error.message);
    }
    restMs = lively ? QUICKEST_MS : Math.min(restMs * 1.5, SLOWEST_MS);
    if (stirred) continue;
    await new Promise((resolve) => {
      endRest = resolve;
      if (!document.hidden) setTimeout(resolve, restMs);
    });
  }
}

const reporting = (task) => () => task().catch((error) => say("trouble", error.message));

function showView() {
  // On the phone itself, the screen would only show this page.
  const isOnThePhone = /Android/.test(navigator.userAgent) && /^(127\.|localhost$)/.test(location.hostname);
  const asked = VIEWS.find((view) => location.hash === `#${view}`) ?? (isOnThePhone ? "calls" : "screen");
  const view = session.owner ? asked : "screen";
  document.body.dataset.showing = view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  if (view === "doctor" && !byId("checks").hasChildNodes()) examine();
  if (view === "clients") reporting(showClients)();
  stir();
}

function showConsole() {
  byId("console").hidden = false;
  for (const part of document.querySelectorAll("[data-owner]")) part.hidden = !session.owner;
  for (const choice of document.getElementsByName("form")) choice.onchange = reporting(showClients);
  byId("pause").onclick = reporting(togglePause);
  byId("examine").onclick = examine;
  byId("log-out").onclick = () => logOut();
  byId("live").onchange = stir;
  document.onvisibilitychange = stir;
  window.onhashchange = showView;
  wireScreen(stir);
  showView();
  keepFresh();
}

function showLogin() {
  byId("login").hidden = false;
  byId("code").focus();
  say("login-problem", takeFarewell());
  byId("login").onsubmit = (event) => {
    event.preventDefault();
    logIn(byId("code").value).catch((error) => say("login-problem", error.message));
  };
}

if (session) showConsole();
else showLogin();
