import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/entries/$id")({
  component: onDemand(() => import("@/features/entry/EntryPane"), "EntryPage"),
});
