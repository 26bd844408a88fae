import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/profile")({
  validateSearch: (search): { failed?: true } => ({ failed: search.failed === true || undefined }),
  component: onDemand(() => import("@/features/settings/Profile"), "Profile"),
});
