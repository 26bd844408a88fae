import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";
import { oneOf, text } from "@/ui/search";

export const Route = createFileRoute("/_app/inbox")({
  validateSearch: (search): { tab?: "declined"; project?: string; open?: string } => ({
    tab: oneOf(search.tab, ["declined"]),
    project: text(search.project),
    open: text(search.open),
  }),
  component: lazyRouteComponent(() => import("@/features/inbox/Inbox"), "Inbox"),
});
