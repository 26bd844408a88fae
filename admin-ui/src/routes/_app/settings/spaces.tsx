import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/spaces")({
  component: lazyRouteComponent(() => import("@/features/settings/Spaces"), "Spaces"),
});
