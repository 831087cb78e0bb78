// Prints the result of read_file, as the TypeScript SDK's client gets it: node read_file.js URL PATH
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, path] = process.argv.slice(2);
const Transport = url.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport;
const headers = { Authorization: `Bearer ${process.env.READROOM_TOKEN}` };
const client = new Client({ name: "readroom-tests", version: "1" });
const errors = [];
client.onerror = (error) => errors.push(String(error));

await client.connect(new Transport(new URL(url), { requestInit: { headers } }));
const { tools } = await client.listTools();
const result = await client.callTool({ name: "read_file", arguments: { path } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), result, errors }));
await client.close();
