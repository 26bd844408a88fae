import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/pull-requests")({
  component: lazyRouteComponent(() => import("@/features/webhooks/PullRequests"), "PullRequests"),
});
