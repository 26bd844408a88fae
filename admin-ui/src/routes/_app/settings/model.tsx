import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/model")({
  component: lazyRouteComponent(() => import("@/features/settings/Model"), "Model"),
});
