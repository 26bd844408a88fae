import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/settings/profile")({
  validateSearch: (search): { failed?: true } => ({ failed: search.failed === true || undefined }),
  component: lazyRouteComponent(() => import("@/features/settings/Profile"), "Profile"),
});
