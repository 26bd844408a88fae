import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";
import { readChoices } from "@/features/briefing/choices";

export const Route = createFileRoute("/_app/p/$project/briefing")({
  validateSearch: readChoices,
  component: lazyRouteComponent(() => import("@/features/briefing/Briefing"), "Briefing"),
});
