import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/entries/$id")({
  component: lazyRouteComponent(() => import("@/features/entry/EntryPane"), "EntryPage"),
});
