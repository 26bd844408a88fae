import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";
import { text } from "@/ui/search";

export const Route = createFileRoute("/sign-in")({
  validateSearch: (search): { next?: string; organisation?: string; failed?: true } => ({
    next: text(search.next),
    organisation: text(search.organisation),
    failed: search.failed === true || undefined,
  }),
  component: onDemand(() => import("@/features/signin/SignIn"), "SignIn"),
});
