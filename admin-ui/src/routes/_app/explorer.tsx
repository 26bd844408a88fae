import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/explorer")({
  component: onDemand(() => import("@/features/explorer/Explorer"), "Explorer"),
});
