import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/projects/")({
  component: lazyRouteComponent(() => import("@/features/settings/Projects"), "Projects"),
});
