import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/general")({
  component: onDemand(() => import("@/features/settings/General"), "General"),
});
