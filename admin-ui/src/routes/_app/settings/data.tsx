import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/data")({
  component: onDemand(() => import("@/features/data/Data"), "Data"),
});
