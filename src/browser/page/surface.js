// The element to aim at in order to click this node.
export default function () {
  const element = this.nodeType === this.TEXT_NODE ? this.parentElement : this;
  if (element.localName === "input" && element.type === "file") throw "it chooses a file, and no file is given to a page";
  const scheme = element.closest("a[href]")?.protocol;
  if (scheme && !["http:", "https:", "javascript:", "about:"].includes(scheme)) throw `it links to ${scheme}, and only web pages are opened`;
  const { width, height } = element.getBoundingClientRect();
  // A styled checkbox is often hidden, and its label drawn in its place.
  return (Math.min(width, height) < 4 && element.labels?.[0]) || element;
}
