// The only ways in which the page is built. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export const isShown = (node) => node.offsetParent !== null;

// Writing the same words again would make a screen reader repeat them.
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
