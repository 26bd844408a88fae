import { createFileRoute } from "@tanstack/react-router";
import { readFilters } from "@/features/entries/filters";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/p/$project/entries")({
  validateSearch: readFilters,
  component: onDemand(() => import("@/features/entries/Entries"), "Entries"),
});
