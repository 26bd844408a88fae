// The one GraphQL client. Whatever is on screen is asked for again after each change, so there is no cache to tend.
import { Client, type CombinedError, type Exchange, fetchExchange, makeOperation, type Operation } from "urql";
import { pipe, tap } from "wonka";
import { createStore } from "@/ui/store";
import { liveExchange, reconnected } from "./live";

/** True once the server has refused the sign-in. */
export const signedOut = createStore(false);

/** Counts the times that what is on screen may have gone stale. */
export const staleness = createStore(0);
export const refresh = () => staleness.set(staleness.get() + 1);

const isSignedOut = (error?: CombinedError) =>
  error?.response?.status === 401 ||
  !!error?.graphQLErrors.some(({ extensions }) => extensions.code === "UNAUTHENTICATED");

export function explain(error: CombinedError) {
  if (isSignedOut(error)) return "You are signed out. Sign in again to go on.";
  if (error.graphQLErrors.length) return error.graphQLErrors.map(({ message }) => message).join(" ");
  return error.response ? `The server answered with status ${error.response.status}.` : "The server can't be reached.";
}

const refreshExchange: Exchange = ({ client, forward }) => {
  const watched = new Map<number, Operation>();
  const inFlight = new Map<number, Operation | null>();
  staleness.subscribe(() => {
    for (const operation of watched.values()) {
      // The client drops a repeat of a request in flight, whose answer may be from before the change.
      const again = makeOperation("query", operation, { ...operation.context, requestPolicy: "network-only" });
      if (inFlight.has(operation.key)) inFlight.set(operation.key, again);
      else client.reexecuteOperation(again);
    }
  });
  return (operations) =>
    pipe(
      operations,
      tap((operation) => {
        if (operation.kind === "query") {
          watched.set(operation.key, operation);
          inFlight.set(operation.key, null);
        } else if (operation.kind === "teardown") {
          watched.delete(operation.key);
          inFlight.delete(operation.key);
        }
      }),
      forward,
      tap(({ operation, error }) => {
        if (isSignedOut(error)) signedOut.set(true);
        else if (!error && operation.kind === "query" && signedOut.get()) signedOut.set(false);
        const again = inFlight.get(operation.key);
        inFlight.delete(operation.key);
        if (again) setTimeout(() => watched.has(again.key) && client.reexecuteOperation(again));
      }),
    );
};

export const client = new Client({
  url: "/graphql",
  preferGetMethod: false,
  exchanges: [refreshExchange, liveExchange, fetchExchange],
});

reconnected.subscribe(refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
