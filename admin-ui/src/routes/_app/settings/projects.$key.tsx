import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/projects/$key")({
  component: lazyRouteComponent(() => import("@/features/settings/ProjectSettings"), "ProjectSettings"),
});
