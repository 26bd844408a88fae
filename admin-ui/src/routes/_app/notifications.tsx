import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";
import { text } from "@/ui/search";

export const Route = createFileRoute("/_app/notifications")({
  validateSearch: (search): { open?: string } => ({ open: text(search.open) }),
  component: onDemand(() => import("@/features/notifications/Notifications"), "Notifications"),
});
