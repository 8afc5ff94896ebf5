// The only ways in which the page is built. Strings always become text, never markup.

// What the daemon quotes is someone else's text: the screen's, a contact's, an agent's.
const QUOTED = /("(?:[^"\\]|\\.)*")/s;

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export const isShown = (node) => node.offsetParent !== null;

// <bdi> keeps right-to-left text from reordering the rest of the line. `own` gets each piece outside the quotes.
export const withQuotes = (text, own = (piece) => piece) =>
  text.split(QUOTED).flatMap((piece, index) => (index % 2 ? element("bdi", "", piece) : own(piece)));

const withCode = (text) => text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element("code", "", piece) : piece));

// A message of the daemon's, for a person: commands as code, and no refs.
export const prose = (text) => withQuotes(text, (piece) => withCode(piece.replace(/@\d{6,9} /g, "")));

const said = new Map();

// Writing the same words again would make a screen reader repeat them.
export function say(id, text) {
  if (said.get(id) !== text) byId(id).replaceChildren(...(text ? prose(text) : []));
  said.set(id, text);
}

export function moment(time) {
  const at = new Date(time);
  return at.toDateString() === new Date().toDateString() ? at.toLocaleTimeString() : at.toLocaleString();
}

export function copyButton(block, what) {
  const button = element("button", "", "Copy");
  button.ariaLabel = `Copy ${what}`;
  button.onblur = () => (button.textContent = "Copy");
  button.onclick = () => {
    // navigator.clipboard does not exist over plain HTTP on a LAN.
    getSelection().selectAllChildren(block);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  return button;
}
