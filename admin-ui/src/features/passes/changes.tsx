// What a pass changed, or what a preview would change, each unfolding into a difference.
import { Badge, Button, Group, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { Comparison, type State } from "@/features/entry/Comparison";
import type { ChangeKind } from "@/graphql/generated";
import { Clip, Fold, Muted, Rows } from "@/ui/Facts";
import { label } from "@/ui/format";

const COLOURS: Partial<Record<ChangeKind, string>> = { CREATED: "green", FLAGGED: "yellow", ARCHIVED: "red" };
const SHOWN_AT_FIRST = 12;

type Change = {
  kind: ChangeKind;
  reason: string | null;
  entry: { id: string } | null;
  before?: State | null;
  after: State;
  remark?: string | false;
};

export function Changes({ changes }: { changes: Change[] }) {
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  return (
    <>
      <Rows>
        {changes.slice(0, shown).map(({ kind, entry, reason, before, after, remark }, index) => (
          <Fold
            // biome-ignore lint/suspicious/noArrayIndexKey: a pass may change an entry twice, and only ever appends
            key={index}
            summary={
              <>
                <Badge w={68} color={COLOURS[kind] ?? "blue"}>
                  {kind === "FLAGGED" ? "Marked" : label(kind)}
                </Badge>
                <Clip>{after.title}</Clip>
                {remark && <Muted>{remark}</Muted>}
              </>
            }
          >
            {reason && (
              <Text c="dimmed" style={{ whiteSpace: "pre-wrap" }}>
                {reason}
              </Text>
            )}
            <Comparison before={before} after={after} />
            {entry && (
              <Group>
                <Button renderRoot={(props) => <Link {...props} to="/entries/$id" params={{ id: entry.id }} />}>
                  Open entry
                </Button>
              </Group>
            )}
          </Fold>
        ))}
      </Rows>
      {changes.length > shown && <Button onClick={() => setShown(Number.POSITIVE_INFINITY)}>Show all changes</Button>}
    </>
  );
}
