// Subscribes with the TypeScript SDK, prints "ready", and then the URI of the first update: node subscribe.js URL URI
// /sse is reached with the 1.x SDK, and /mcp with the 2.x client on revision 2026-07-28.
import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const [url, uri] = process.argv.slice(2);
const options = { requestInit: { headers: { Authorization: `Bearer ${process.env.READROOM_TOKEN}` } } };
const identity = { name: "readroom-tests", version: "1" };
let onUpdate;
const update = new Promise((resolve) => (onUpdate = resolve));
let client;

if (url.endsWith("/sse")) {
  client = new Client(identity, { enforceStrictCapabilities: true });
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, onUpdate);
  await client.connect(new SSEClientTransport(new URL(url), options));
  await client.subscribeResource({ uri });
} else {
  client = new current.Client(identity, { versionNegotiation: { mode: "auto" } });
  client.setNotificationHandler("notifications/resources/updated", onUpdate);
  await client.connect(new current.StreamableHTTPClientTransport(new URL(url), options));
  await client.listen({ resourceSubscriptions: [uri] });
}
console.log("ready");
console.log((await update).params.uri);
await client.close();
