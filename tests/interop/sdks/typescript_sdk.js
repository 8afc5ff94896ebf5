// The official TypeScript SDK, in the major version given as the argument, worked by lines of JSON. See ../client.py.
import { createInterface } from "node:readline";

const isFirstVersion = process.argv[2] === "1";
const modules = isFirstVersion
  ? ["index", "streamableHttp", "sse", "stdio"].map((name) => `@modelcontextprotocol/sdk/client/${name}.js`)
  : ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));

function open({ transport, url, headers, command, args, env }) {
  if (transport === "stdio") return new sdk.StdioClientTransport({ command, args, env });
  const Transport = transport === "sse" ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport;
  return new Transport(new URL(url), { requestInit: { headers } });
}

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const transport = open(JSON.parse((await lines.next()).value));

// Version 1 tells the agreed revision only to the transport.
let revision;
const tell = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (agreed) => {
  revision = agreed;
  tell?.(agreed);
};

const client = new sdk.Client({ name: "interop", version: "0" }, isFirstVersion ? {} : { versionNegotiation: { mode: "auto" } });
await client.connect(transport);
console.log(JSON.stringify(revision));

const methods = {
  "tools/list": "listTools",
  "tools/call": "callTool",
  "resources/list": "listResources",
  "resources/read": "readResource",
  "prompts/list": "listPrompts",
  "prompts/get": "getPrompt",
};
for await (const line of lines) {
  const [method, params] = JSON.parse(line);
  console.log(JSON.stringify(await client[methods[method]](params)));
}
await client.close();
