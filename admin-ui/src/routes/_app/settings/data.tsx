import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/data")({
  component: lazyRouteComponent(() => import("@/features/data/Data"), "Data"),
});
