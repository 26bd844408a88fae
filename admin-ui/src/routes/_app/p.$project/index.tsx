import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/p/$project/")({
  component: lazyRouteComponent(() => import("@/features/overview/Overview"), "Overview"),
});
