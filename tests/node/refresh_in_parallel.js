// Twice makes three calls at once with a dead access token, and prints their texts:
// node refresh_in_parallel.js URL PATH REGISTRATION TOKENS
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, path, registrationText, tokensText] = process.argv.slice(2);
const registration = JSON.parse(registrationText);
let tokens = JSON.parse(tokensText);
const authProvider = {
  redirectUrl: registration.redirect_uris[0],
  clientMetadata: registration,
  clientInformation: () => registration,
  tokens: () => tokens,
  saveTokens: (saved) => (tokens = saved),
  saveCodeVerifier: () => {
    throw new Error("The person was signed out.");
  },
};
const client = new Client({ name: "readroom-tests", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));

const texts = [];
for (let round = 0; round < 2; round++) {
  tokens = { ...tokens, access_token: "expired" };
  const results = await Promise.all([1, 2, 3].map(() => client.callTool({ name: "read_file", arguments: { path } })));
  texts.push(...results.map((result) => result.content[0].text));
}
console.log(JSON.stringify(texts));
await client.close();
