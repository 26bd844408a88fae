import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/p/$project/new")({
  component: onDemand(() => import("@/features/editor/NewEntry"), "NewEntry"),
});
