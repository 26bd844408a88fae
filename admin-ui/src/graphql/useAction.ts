// Runs a mutation, keeps its refusals for showing in place, and refreshes the screen.
import { useState } from "react";
import type { AnyVariables, TypedDocumentNode } from "urql";
import { client, explain, refresh } from "./client";
import type { EntryRowFragment } from "./generated";

export type Refusal = {
  message: string;
  code?: string;
  field?: readonly string[] | null;
  entries?: EntryRowFragment[];
};
type Payload = { userErrors: readonly Refusal[] };

/** Sends a mutation with one root field. `errors` holds its userErrors, or why there was no answer. */
export async function mutate<D extends Record<string, Payload>, V extends AnyVariables>(
  document: TypedDocumentNode<D, V>,
  variables: V,
) {
  const { data, error } = await client.mutation(document, variables);
  const payload = data && (Object.values(data)[0] as D[keyof D] | undefined);
  const errors: readonly Refusal[] = error ? [{ message: explain(error) }] : (payload?.userErrors ?? []);
  return { payload, errors, ok: !errors.length };
}

export function useAction<D extends Record<string, Payload>, V extends AnyVariables>(
  document: TypedDocumentNode<D, V>,
) {
  const [state, setState] = useState({ busy: false, errors: [] as readonly Refusal[] });
  async function run(variables: V) {
    setState({ busy: true, errors: [] });
    const result = await mutate(document, variables);
    setState({ busy: false, errors: result.errors });
    refresh();
    return result;
  }
  return { ...state, run };
}
