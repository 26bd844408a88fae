import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/members")({
  component: onDemand(() => import("@/features/settings/Members"), "Members"),
});
