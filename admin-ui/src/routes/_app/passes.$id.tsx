import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/passes/$id")({
  component: lazyRouteComponent(() => import("@/features/passes/Passes"), "PassPage"),
});
