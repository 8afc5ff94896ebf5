// Usage: TOKEN=... node conformance.js URL OPTION...
// Runs the conformance suite, which cannot send a header, through a relay that adds the token and changes nothing else.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { fileURLToPath } from "node:url";

const [url, ...options] = process.argv.slice(2);
const relay = createServer((incoming, outgoing) => {
  const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${process.env.TOKEN}`];
  const onward = request(url, { method: incoming.method, path: incoming.url, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
    answer.pipe(outgoing);
  });
  onward.on("error", () => outgoing.destroy());
  incoming.pipe(onward);
});
await once(relay.listen(0, "127.0.0.1"), "listening");

const suite = fileURLToPath(new URL("../node_modules/.bin/conformance", import.meta.url));
const target = `http://127.0.0.1:${relay.address().port}/mcp`;
const [status] = await once(spawn(suite, ["server", "--url", target, ...options], { stdio: "inherit" }), "exit");
process.exit(status ?? 1);
