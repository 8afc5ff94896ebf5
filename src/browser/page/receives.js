// Whether a click on `found` goes to this element, and to no other control inside or over it.
export default function (found) {
  const controls = "a[href], button, input, select, textarea, [role=button], [role=link]";
  for (let node = found.element ?? found; node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
    if (node === this || node.control === this) return true;
    if (node.matches?.(controls) && this.matches(controls)) return false;
    if (node.matches?.(controls) && node.textContent.trim() !== this.textContent.trim()) return false;
  }
  return false;
}
