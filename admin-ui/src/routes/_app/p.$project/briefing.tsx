import { createFileRoute } from "@tanstack/react-router";
import { readChoices } from "@/features/briefing/choices";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/p/$project/briefing")({
  validateSearch: readChoices,
  component: onDemand(() => import("@/features/briefing/Briefing"), "Briefing"),
});
