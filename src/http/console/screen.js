// The picture and the outline: reading them, linking them, and acting through them.

import { callTool } from "./daemon.js";
import { byId, element, say } from "./dom.js";

// Screen text is always quoted, so it can pass for neither a line's ref nor its bounds.
const LINE = /^( *)(?:(@\d+) ?)?(.*?)(?: \[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\])?$/s;
const QUOTED = /("(?:[^"\\]|\\.)*")/s;
// A stock dump takes seconds, in which no agent can read. Resting four times as long leaves them most of the time.
const REST_PER_READ = 4;
const DRAG_PIXELS = 8;

const picture = byId("picture");
const highlight = byId("highlight");
let lines = [];
let display = null;
let lastPicture = null;
let lastOutline = null;
let outlineIsDue = true;
let nextRead = 0;

// Returns whether the picture changed. The outline is read only after it has, or when `stirred` says that it may have.
export async function refreshScreen(stirred) {
  const shot = await callTool("get_screenshot", {});
  const changed = (shot.picture ?? shot.text) !== lastPicture;
  if (changed) showPicture(shot);
  outlineIsDue ||= changed || stirred || !shot.picture;
  if (outlineIsDue && performance.now() >= nextRead && !document.hidden) {
    const began = performance.now();
    const outline = await callTool("get_ui_dump", { bounds: true });
    nextRead = performance.now() + (performance.now() - began) * REST_PER_READ;
    outlineIsDue = outline.failed;
    if (outline.text !== lastOutline) showOutline(outline);
  }
  say("outline-note", outlineIsDue ? "Older than the picture" : "What an agent reads");
  return changed;
}

function showPicture(shot) {
  lastPicture = shot.picture ?? shot.text;
  picture.hidden = !shot.picture;
  if (shot.picture) picture.src = shot.picture;
  // Of the caption, only the sentence that explains a black picture is for a person.
  say("no-picture", shot.picture ? (/[^.]* all black[^.]*\./.exec(shot.text)?.[0] ?? "") : shot.text);
}

function showOutline({ text, failed }) {
  lastOutline = text;
  const focusedRef = lines.find((line) => line.node === document.activeElement)?.ref;
  display = /^\S+ (\d+)x(\d+)/.exec(text)?.slice(1).map(Number);
  lines = failed ? [] : text.split("\n").map(parseLine);
  byId("outline").replaceChildren(...(failed ? [element("p", "empty", text)] : lines.map((line) => line.node)));
  link(null);
  if (focusedRef) lines.find((line) => line.ref === focusedRef)?.node.focus();
}

function parseLine(text) {
  const [, indent, ref, rest, ...edges] = LINE.exec(text);
  // <bdi> keeps right-to-left text from reordering the rest of the line.
  const pieces = rest.split(QUOTED).map((piece, index) => (index % 2 ? element("bdi", "", piece) : piece));
  const node = element(ref ? "button" : "div", "line", ...(ref ? [element("span", "ref", ref), " "] : []), ...pieces);
  node.style.setProperty("--depth", indent.length);
  const isWindow = !ref && /^\w+:/.test(rest);
  node.classList.toggle("window", isWindow);
  const line = { node, ref, bounds: edges[0] && edges.map(Number) };
  node.onpointerenter = node.onfocus = () => link(line);
  node.onpointerleave = node.onblur = () => link(null);
  return line;
}

function link(target) {
  for (const line of lines) line.node.classList.toggle("linked", line === target);
  highlight.hidden = !target?.bounds || !display || picture.hidden;
  if (highlight.hidden) return;
  const [left, top, right, bottom] = target.bounds.map((edge, index) => (100 * edge) / display[index % 2]);
  highlight.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
}

// Where the pointer is, in a picture of the given size.
function pointIn([width, height], event) {
  const box = picture.getBoundingClientRect();
  const along = (offset, extent, size) => Math.min(Math.max(Math.floor((offset / extent) * size), 0), size - 1);
  return [along(event.clientX - box.left, box.width, width), along(event.clientY - box.top, box.height, height)];
}

function linkSmallestUnder(event) {
  if (!display) return;
  const [x, y] = pointIn(display, event);
  const area = ({ bounds: [left, top, right, bottom] }) => (right - left) * (bottom - top);
  const holds = ([left, top, right, bottom]) => left <= x && x < right && top <= y && y < bottom;
  const [smallest] = lines.filter((line) => line.bounds && holds(line.bounds)).sort((a, b) => area(a) - area(b));
  link(smallest);
  const list = byId("outline");
  const offset = smallest ? smallest.node.offsetTop - list.scrollTop : 0;
  if (offset < 0 || offset > list.clientHeight - 24) list.scrollTop += offset - list.clientHeight / 2;
}

export function wireScreen(afterAction) {
  let acting = false;
  let pressed = null;

  // One at a time. On the phone itself a tap may land on this very picture, and must not set off another.
  async function act(tool, args) {
    if (acting) return;
    acting = true;
    byId("phone").ariaBusy = "true";
    const unanswered = (error) => ({ failed: true, text: error.message });
    const { failed, text } = await callTool(tool, { ...args, observe: false }).catch(unanswered);
    say("result", text.split("\n")[0]);
    byId("result").className = failed ? "problem" : "hint";
    byId("phone").ariaBusy = "false";
    acting = false;
    afterAction();
  }

  picture.onpointermove = linkSmallestUnder;
  picture.onpointerleave = () => link(null);
  picture.onpointercancel = () => (pressed = null);
  picture.onpointerdown = (event) => {
    pressed = event.button === 0 && !acting ? event : null;
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointerup = (event) => {
    if (!pressed) return;
    const size = [picture.naturalWidth, picture.naturalHeight];
    const [[x1, y1], [x2, y2]] = [pointIn(size, pressed), pointIn(size, event)];
    const dragged = Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > DRAG_PIXELS;
    pressed = null;
    if (dragged) act("swipe_screen", { x1, y1, x2, y2, image_width: size[0] });
    else act("tap_screen", { x: x1, y: y1, image_width: size[0] });
  };
  byId("outline").onclick = ({ target }) => {
    const ref = lines.find((line) => line.node.contains(target))?.ref;
    if (ref) act("tap_screen", { ref });
  };
  byId("keys").onclick = ({ target: { dataset } }) => {
    if (dataset.action) act("perform_system_action", { action: dataset.action });
    if (dataset.direction) act("swipe_screen", { direction: dataset.direction });
  };
}
