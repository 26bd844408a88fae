import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";
import { readFilters } from "@/features/entries/filters";

export const Route = createFileRoute("/_app/p/$project/feed")({
  validateSearch: readFilters,
  component: lazyRouteComponent(() => import("@/features/entries/Entries"), "Feed"),
});
