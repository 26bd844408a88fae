// The one GraphQL client. Whatever is on screen is asked for again after each change, so there is no cache to tend.
import { Client, type CombinedError, type Exchange, fetchExchange, type Operation } from "urql";
import { map, pipe, tap } from "wonka";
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

type Watched = { operation: Operation; asking: boolean; overtaken: boolean; data?: unknown };

/** Asks every query on screen again when it goes stale, and keeps its last answer there when that fails. */
const refreshExchange: Exchange = ({ client, forward }) => {
  const watched = new Map<number, Watched>();
  function askAgain(query: Watched) {
    // The client would drop a repeat of a request in flight, whose answer may be from before the change.
    if (query.asking) query.overtaken = true;
    else if (watched.has(query.operation.key)) client.reexecuteOperation(query.operation);
  }
  staleness.subscribe(() => watched.forEach(askAgain));
  return (operations) =>
    pipe(
      operations,
      tap((operation) => {
        const { key, kind } = operation;
        if (kind === "query") watched.set(key, { ...watched.get(key), operation, asking: true, overtaken: false });
        else if (kind === "teardown") watched.delete(key);
      }),
      forward,
      map((result) => {
        if (isSignedOut(result.error)) signedOut.set(true);
        const query = watched.get(result.operation.key);
        if (!query) return result;
        if (result.data) signedOut.set(false);
        if (query.overtaken) setTimeout(askAgain, 0, query);
        Object.assign(query, { asking: false, data: result.data ?? query.data });
        return { ...result, data: query.data };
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
// A window beside the agent's terminal is never hidden, and what an agent writes or proposes sends no event.
window.addEventListener("focus", refresh);
