// The log-in, and requests to the daemon.

// In sessionStorage and never a cookie, which the browser would also send to every other port of this host.
export const session = JSON.parse(sessionStorage.getItem("session"));

export async function logIn(code) {
  sessionStorage.setItem("session", JSON.stringify(await request("POST", "/pair", { code, console: true })));
  location.reload();
}

// Reloading leaves nothing of the phone in the page.
export function logOut(reason = "") {
  sessionStorage.removeItem("session");
  sessionStorage.setItem("farewell", reason);
  location.reload();
}

export function takeFarewell() {
  const reason = sessionStorage.getItem("farewell") ?? "";
  sessionStorage.removeItem("farewell");
  return reason;
}

export async function request(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  if (session) headers.Authorization = `Bearer ${session.token}`;
  const signal = AbortSignal.timeout(90_000);
  const response = await fetch(path, { method, headers, signal, body: JSON.stringify(body), cache: "no-store" }).catch(() => {
    throw new Error("The daemon does not answer. Check that it runs, and the cable or network.");
  });
  if (response.status === 401 && session) logOut("The log-in has ended. Pair again.");
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

// A tool's refusal is an answer, with `failed` set. Only a daemon that cannot be asked throws.
export async function callTool(name, args) {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  const { result, error } = await request("POST", "/mcp", call);
  if (error) return { failed: true, text: error.message };
  const parts = (type) => result.content.filter((part) => part.type === type);
  const [image] = parts("image");
  return {
    failed: result.isError === true,
    text: parts("text").map((part) => part.text).join("\n"),
    picture: image && `data:${image.mimeType};base64,${image.data}`,
  };
}
