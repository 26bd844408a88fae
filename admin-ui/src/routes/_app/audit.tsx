import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";
import { readFilters } from "@/features/audit/filters";

export const Route = createFileRoute("/_app/audit")({
  validateSearch: readFilters,
  component: lazyRouteComponent(() => import("@/features/audit/AuditLog"), "AuditLog"),
});
