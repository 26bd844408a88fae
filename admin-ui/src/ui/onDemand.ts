// Loads a screen's code when it is first needed.
import { lazyRouteComponent } from "@tanstack/react-router";
import { serverIsBack } from "@/graphql/live";

/**
 * It waits for a server that is away. A browser never repeats an import that has failed, and the router's answer to
 * one is to reload, which is right after an upgrade but would now end on the browser's error page.
 */
export const onDemand: typeof lazyRouteComponent = (load, name) =>
  lazyRouteComponent(() => serverIsBack().then(load), name);
