// Gives "type" once this field is ready for keys, "" if it has been set without them, and else why it was not.
export default function (text) {
  const fold = (words) => words.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
  const announce = () => {
    for (const name of ["input", "change"]) this.dispatchEvent(new Event(name, { bubbles: true, composed: true }));
    return "";
  };
  if (this.readOnly) return "it is read-only";

  if (this.localName === "select") {
    const options = [...this.options].filter((option) => !option.disabled);
    const chosen = options.find((option) => fold(option.label) === fold(text)) ?? options.find((option) => option.value === text);
    if (!chosen) return `its options are ${options.map((option) => option.label).join(", ")}`;
    this.focus();
    this.selectedIndex = chosen.index;
    return announce();
  }

  const examples = { date: "2030-12-31", time: "23:59", "datetime-local": "2030-12-31T23:59", month: "2030-12", week: "2030-W52", color: "#00ff00", number: "12.5" };
  if (this.localName === "input" && (this.type in examples || this.type === "range")) {
    const trial = this.cloneNode();
    trial.value = text.trim();
    if (fold(trial.value) !== fold(text)) {
      if (this.type !== "range") return `it takes a value such as ${examples[this.type]}`;
      return `it takes a number from ${this.min || 0} to ${this.max || 100}, in steps of ${this.step || 1}`;
    }
    this.focus();
    this.value = trial.value;
    return announce();
  }

  if (!this.isContentEditable && !this.matches("input, textarea")) return "it takes no text; click it, then click a choice";
  if (this.maxLength >= 0 && text.length > this.maxLength) return `it takes at most ${this.maxLength} characters`;
  this.focus();
  if (this.getRootNode().activeElement !== this) return "it does not keep the focus";
  if (this.isContentEditable) this.ownerDocument.getSelection().selectAllChildren(this);
  else this.select();
  return "type";
}
