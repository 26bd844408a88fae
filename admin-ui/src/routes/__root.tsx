// The root of the route tree. Routes under _app/ need a sign-in and get the shell.
import { createRootRoute, Outlet } from "@tanstack/react-router";
import { Toasts } from "@/ui/toast";

export const Route = createRootRoute({
  component: () => (
    <>
      <Outlet />
      <Toasts />
    </>
  ),
});
