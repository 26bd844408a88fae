import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/webhooks")({
  component: onDemand(() => import("@/features/webhooks/Webhooks"), "Webhooks"),
});
