// Subscriptions over one WebSocket that reconnects for ever, each resuming from the last cursor that it saw.
import { createClient } from "graphql-ws";
import { subscriptionExchange } from "urql";
import { createStore } from "@/ui/store";

export const connectionLost = createStore(false);
export const reconnected = createStore(0);

const socket = createClient({
  url: `${location.origin.replace(/^http/, "ws")}/graphql`,
  retryAttempts: Number.POSITIVE_INFINITY,
  shouldRetry: () => true,
  retryWait: (retries) => new Promise((done) => setTimeout(done, Math.min(250 * 2 ** retries, 5000))),
  keepAlive: 25_000,
  on: {
    connected() {
      if (connectionLost.get()) reconnected.set(reconnected.get() + 1);
      connectionLost.set(false);
    },
    closed(event) {
      if ((event as CloseEvent).code !== 1000) connectionLost.set(true);
    },
  },
});

export const liveExchange = subscriptionExchange({
  forwardSubscription: (request) => ({
    subscribe(sink) {
      // graphql-ws sends this same object again after reconnecting.
      const variables = { ...request.variables };
      const unsubscribe = socket.subscribe<Record<string, { cursor?: string } | null>>(
        { ...request, query: request.query ?? "", variables },
        {
          next(result) {
            variables.after = Object.values(result.data ?? {})[0]?.cursor ?? variables.after;
            sink.next(result as Parameters<typeof sink.next>[0]);
          },
          error: sink.error,
          complete: sink.complete,
        },
      );
      return { unsubscribe };
    },
  }),
});
