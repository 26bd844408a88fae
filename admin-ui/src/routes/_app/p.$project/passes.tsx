import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/p/$project/passes")({
  component: lazyRouteComponent(() => import("@/features/passes/Passes"), "Passes"),
});
