// What differs between two states of an entry, field by field.
import { Text } from "@mantine/core";
import type { SnapshotFragment } from "@/graphql/generated";
import { Facts } from "@/ui/Facts";
import { label } from "@/ui/format";
import { WordDiff } from "@/ui/WordDiff";

export type State = Partial<SnapshotFragment>;

const set = (...flags: (string | false | undefined)[]) => flags.filter(Boolean).join(", ");

const FIELDS: Record<string, (state: State) => string | null | undefined> = {
  Type: ({ type }) => type && label(type),
  Title: ({ title }) => title,
  Description: ({ description }) => description,
  Body: ({ body }) => body,
  Triggers: ({ triggers }) => triggers && [...triggers.paths, ...triggers.errors].join("\n"),
  Scope: ({ scope }) => scope && label(scope),
  Flags: (state) =>
    set(state.upfront && "Upfront", state.permanent && "Permanent", state.needsReview && "Needs review"),
  State: ({ state }) => state && label(state),
};

/** With no `before`, shows the text as it was first written. */
export function Comparison({ before, after }: { before?: State | null; after: State }) {
  const rows = Object.entries(FIELDS).map(([name, read]) => {
    const now = read(after) ?? "";
    const then = before ? (read(before) ?? "") : now;
    const shown = before ? then !== now : now && name !== "State";
    return [name, shown && <WordDiff key={name} before={then} after={now} />];
  });
  if (!rows.some(([, shown]) => shown)) return <Text c="dimmed">The text is the same.</Text>;
  return <Facts facts={Object.fromEntries(rows)} />;
}
