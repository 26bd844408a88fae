// How a task ended, or that it hasn't.
import { Badge } from "@mantine/core";
import type { TaskOutcome } from "@/graphql/generated";
import { label } from "@/ui/format";

const COLOURS = { OPEN: "blue", MERGED: "green", REJECTED: "red", STOPPED: "gray" };

export function Outcome({ outcome }: { outcome: TaskOutcome | null }) {
  const state = outcome ?? "OPEN";
  return <Badge color={COLOURS[state]}>{label(state)}</Badge>;
}
