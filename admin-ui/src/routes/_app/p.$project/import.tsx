import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/p/$project/import")({
  component: lazyRouteComponent(() => import("@/features/import/Import"), "Import"),
});
