import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";
import { text } from "@/ui/search";

export const Route = createFileRoute("/_app/notifications")({
  validateSearch: (search): { open?: string } => ({ open: text(search.open) }),
  component: lazyRouteComponent(() => import("@/features/notifications/Notifications"), "Notifications"),
});
