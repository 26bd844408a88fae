import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/pull-requests")({
  component: onDemand(() => import("@/features/webhooks/PullRequests"), "PullRequests"),
});
