// What the screens for both directions of webhook share.
import { Badge } from "@mantine/core";
import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useOwnerOnly } from "@/features/settings/parts";
import type { DeliveryState, ForgeDeliveryState } from "@/graphql/generated";
import { label } from "@/ui/format";
import { Empty } from "@/ui/states";

/** Deliveries come and go without an event, so their lists keep asking. */
export const POLL_SECONDS = 3;

const COLOURS = { PENDING: "yellow", HANDLED: "green", DELIVERED: "green", IGNORED: "gray", FAILED: "red" };

export const StateBadge = ({ state }: { state: DeliveryState | ForgeDeliveryState }) => (
  <Badge color={COLOURS[state]} flex="none">
    {label(state)}
  </Badge>
);

export function ForOwners({ children }: { children: ReactNode }) {
  if (!useOwnerOnly()) return children;
  return (
    <Empty icon={Lock} title="Only an owner can see webhooks">
      They hold secrets, and tell of every project.
    </Empty>
  );
}
