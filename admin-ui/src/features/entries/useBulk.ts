// Makes one change to each of several entries. Each stands alone: one refusal doesn't hold back the rest.
import { useState } from "react";
import { refresh } from "@/graphql/client";
import type { EntryRowFragment } from "@/graphql/generated";
import type { Refusal } from "@/graphql/useAction";

type Change = (target: { id: string; version: number }) => Promise<{ errors: readonly Refusal[] }>;

/** `onDone` gets the ids of the entries that were refused. */
export function useBulk(entries: EntryRowFragment[], onDone: (refused: string[]) => void) {
  const [state, setState] = useState({ busy: false, errors: [] as Refusal[] });
  async function run(change: Change) {
    setState({ busy: true, errors: [] });
    const refusals = [];
    for (const { id, version, title } of entries) {
      const [error] = (await change({ id, version })).errors;
      if (error) refusals.push({ id, message: entries.length > 1 ? `${title}: ${error.message}` : error.message });
    }
    setState({ busy: false, errors: refusals });
    refresh();
    onDone(refusals.map(({ id }) => id));
  }
  return { ...state, run };
}
