// Writes one entry for each reply with the official TypeScript client, and prints what happened as JSON.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { http, stdio, mode, writes } = JSON.parse(process.argv[2]);
const client = new Client(
  { name: "typescript-editor", version: "1" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
);
const forms = [];
client.setRequestHandler("elicitation/create", async (request) => writes[forms.push(request.params.message) - 1].reply);
await client.connect(
  http
    ? new StreamableHTTPClientTransport(new URL(http.url), { requestInit: { headers: http.headers } })
    : new StdioClientTransport(stdio),
);
const tools = (await client.listTools()).tools.length;
const results = [];
for (const write of writes) {
  results.push((await client.callTool({ name: "knowledge_write_entry", arguments: write.arguments })).content[0].text);
}
const revision = client.getNegotiatedProtocolVersion();
console.log(JSON.stringify({ revision, instructions: client.getInstructions(), tools, forms, results }));
await client.close();
