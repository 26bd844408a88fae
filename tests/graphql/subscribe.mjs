// Subscribes with the graphql-ws client, and prints the first notification.
import { createClient } from "graphql-ws";
import WebSocket from "ws";

const [url, token] = process.argv.slice(2);
const client = createClient({ url, webSocketImpl: WebSocket, connectionParams: { Authorization: `Bearer ${token}` } });
for await (const result of client.iterate({ query: 'subscription { passNotifications(after: "0") { pass { id } } }' })) {
  console.log(JSON.stringify(result));
  break;
}
await client.dispose();
