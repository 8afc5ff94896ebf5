// The official TypeScript SDK, in the major version given as the argument, worked by lines of JSON. See ../client.py.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";

const isFirstVersion = process.argv[2] === "1";
const modules = isFirstVersion
  ? ["index", "streamableHttp", "sse", "stdio", "auth"].map((name) => `@modelcontextprotocol/sdk/client/${name}.js`)
  : ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const read = async () => JSON.parse((await lines.next()).value);
const server = await read();

const saved = {};
const authProvider = server.callback && {
  redirectUrl: server.callback,
  clientMetadata: { client_name: "Interop client", redirect_uris: [server.callback] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => (saved.discovery = discovery),
  redirectToAuthorization: (url) => console.log(JSON.stringify({ open: url })),
};

function open({ transport, url, headers, command, args, env }) {
  if (transport === "stdio") return new sdk.StdioClientTransport({ command, args, env });
  const Transport = transport === "sse" ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport;
  return new Transport(new URL(url), { requestInit: { headers }, authProvider });
}

const newClient = () =>
  new sdk.Client({ name: "interop", version: "0" }, isFirstVersion ? {} : { versionNegotiation: { mode: "auto" } });

if (authProvider) {
  const refused = open(server);
  await assert.rejects(newClient().connect(refused), sdk.UnauthorizedError);
  const { searchParams } = new URL(await read());
  await refused.finishAuth(isFirstVersion ? searchParams.get("code") : searchParams);
}
const transport = open(server);

// Version 1 tells the agreed revision only to the transport.
let revision;
const tell = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (agreed) => {
  revision = agreed;
  tell?.(agreed);
};

const client = newClient();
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
