import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/webhooks")({
  component: lazyRouteComponent(() => import("@/features/webhooks/Webhooks"), "Webhooks"),
});
