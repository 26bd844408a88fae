import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/connect")({
  component: lazyRouteComponent(() => import("@/features/settings/Connect"), "Connect"),
});
