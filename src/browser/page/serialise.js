// This value as JSON, cut after `limit` characters. A function is called first, and a promise awaited.
export default async function (limit) {
  const value = await (typeof this === "function" ? this() : this);
  const plain = (_, part) => {
    if (part instanceof Node) return part.outerHTML ?? part.textContent;
    if (part instanceof Error || typeof part === "bigint") return String(part);
    const isCollection = typeof part === "object" && part?.[Symbol.iterator] && !Array.isArray(part);
    return isCollection ? [...part] : part;
  };
  return JSON.stringify(value, plain)?.slice(0, limit);
}
