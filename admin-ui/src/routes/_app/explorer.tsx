import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/explorer")({
  component: lazyRouteComponent(() => import("@/features/explorer/Explorer"), "Explorer"),
});
