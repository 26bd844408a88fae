import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";
import { readChoices } from "@/features/usage/choices";

export const Route = createFileRoute("/_app/usage")({
  validateSearch: readChoices,
  component: lazyRouteComponent(() => import("@/features/usage/Usage"), "Usage"),
});
