// Sends what was typed, and keeps the server's answer as it came.
import { type DocumentNode, Kind, parse, separateOperations } from "graphql";
import { useEffect, useRef, useState } from "react";
import { client, refresh } from "@/graphql/client";
import { duration, plural } from "@/ui/format";

const KEPT_EVENTS = 50;
const pretty = (value: unknown) => JSON.stringify(value, null, 2);

/** The operation that the cursor is in or before, and a document without the others. Nothing if it doesn't parse. */
export function operationAt(query: string, cursor: number) {
  try {
    const whole = parse(query);
    const operations = whole.definitions.filter((each) => each.kind === Kind.OPERATION_DEFINITION);
    const chosen = operations.find(({ loc }) => cursor <= (loc?.end ?? 0)) ?? operations.at(-1);
    if (!chosen) return undefined;
    const name = chosen.name?.value;
    return { kind: chosen.operation, name, document: separateOperations(whole)[name ?? ""] ?? whole };
  } catch {
    return undefined;
  }
}

function readVariables(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text.trim() || "{}");
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}

type State = { text: string; status?: string; problem?: string; running?: boolean };

export function useRun() {
  const [state, setState] = useState<State>({ text: "" });
  const latest = useRef<AbortController>(null);
  useEffect(() => () => latest.current?.abort(), []);

  async function post(body: object, signal: AbortSignal) {
    const started = performance.now();
    setState(({ text }) => ({ text, running: true, status: "Waiting" }));
    try {
      const headers = { "content-type": "application/json" };
      const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(body), signal });
      const text = pretty(await response.json());
      const taken = performance.now() - started;
      setState({
        text,
        status: `${response.status} · ${taken < 1000 ? `${Math.round(taken)} ms` : duration(taken / 1000)}`,
      });
      if (response.status === 401) refresh();
    } catch {
      if (!signal.aborted) setState({ text: "", problem: "The server can't be reached." });
    }
  }

  function follow(document: DocumentNode, variables: Record<string, unknown>, signal: AbortSignal) {
    let [events, count] = [[] as string[], 0];
    setState({ text: "", running: true, status: "Listening" });
    const { unsubscribe } = client.subscription(document, variables).subscribe(({ data, error, hasNext }) => {
      const errors = error && (error.graphQLErrors.length ? error.graphQLErrors : [{ message: error.message }]);
      events = [pretty({ data, errors }), ...events].slice(0, KEPT_EVENTS);
      const status = hasNext ? `Listening · ${plural(++count, "event")}` : "Ended";
      setState({ text: `[${events.join(",\n")}]`, running: hasNext, status });
    });
    signal.addEventListener("abort", unsubscribe);
  }

  async function run(query: string, variablesText: string, operation: ReturnType<typeof operationAt>) {
    latest.current?.abort();
    latest.current = new AbortController();
    const variables = readVariables(variablesText);
    if (!variables)
      return setState({ text: "", problem: 'The variables must be one JSON object, such as {"first": 10}.' });
    if (operation?.kind === "subscription") return follow(operation.document, variables, latest.current.signal);
    await post({ query, variables, operationName: operation?.name }, latest.current.signal);
    if (operation?.kind === "mutation") refresh();
  }

  function stop() {
    latest.current?.abort();
    setState(({ text }) => ({ text, status: "Stopped" }));
  }
  return { ...state, run, stop };
}
