// Subscriptions over one WebSocket that reconnects for ever, each resuming from the last cursor that it saw.
import { CloseCode, createClient } from "graphql-ws";
import { subscriptionExchange } from "urql";
import { createStore } from "@/ui/store";

export const connectionLost = createStore(false);
/** Counts the times that the socket came back, or that its sign-in was refused. Both make the screen stale. */
export const reconnected = createStore(0);

const PATIENCE_MILLISECONDS = 15_000;
const pause = (milliseconds: number) => new Promise<void>((done) => setTimeout(done, milliseconds));
const announce = () => reconnected.set(reconnected.get() + 1);
let unanswered: number | undefined;

/** It asks over HTTP too, since behind some proxies the socket never connects. */
export async function serverIsBack() {
  while (connectionLost.get() && !(await fetch("/healthz").catch(() => undefined))?.ok) await pause(1000);
}

const socket = createClient({
  url: `${location.origin.replace(/^http/, "ws")}/graphql`,
  retryAttempts: Number.POSITIVE_INFINITY,
  shouldRetry: () => true,
  retryWait: (retries) => pause(Math.min(250 * 2 ** retries, 5000)),
  keepAlive: 25_000,
  connectionAckWaitTimeout: PATIENCE_MILLISECONDS,
  on: {
    // After a laptop's sleep or a change of network the socket may be dead without having closed.
    ping(received) {
      if (!received) unanswered = window.setTimeout(() => socket.terminate(), PATIENCE_MILLISECONDS);
    },
    pong: (received) => received && clearTimeout(unanswered),
    connected() {
      if (connectionLost.get()) announce();
      connectionLost.set(false);
    },
    closed(event) {
      const { code } = event as CloseEvent;
      clearTimeout(unanswered);
      if (code !== 1000) connectionLost.set(true);
      if (code === CloseCode.Forbidden) announce();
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
