import { createFileRoute } from "@tanstack/react-router";
import { readChoices } from "@/features/usage/choices";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/usage")({
  validateSearch: readChoices,
  component: onDemand(() => import("@/features/usage/Usage"), "Usage"),
});
