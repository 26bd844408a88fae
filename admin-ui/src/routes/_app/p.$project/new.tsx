import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/p/$project/new")({
  component: lazyRouteComponent(() => import("@/features/editor/NewEntry"), "NewEntry"),
});
