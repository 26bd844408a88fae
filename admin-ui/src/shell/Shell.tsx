// The frame around every signed-in screen.
import { ActionIcon, Button, Drawer } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { Outlet, useNavigate, useParams } from "@tanstack/react-router";
import { Menu, Search } from "lucide-react";
import { Suspense, useMemo, useRef } from "react";
import { signedOut } from "@/graphql/client";
import { SessionDocument } from "@/graphql/generated";
import { connectionLost } from "@/graphql/live";
import { usePages } from "@/graphql/usePages";
import { handleKey, useCommands } from "@/ui/commands";
import { onDemand } from "@/ui/onDemand";
import { Callout, Pending } from "@/ui/states";
import { inOrganisation, inProject, personal } from "./navigation";
import { closeOverlay, overlay } from "./overlay";
import { Palette } from "./Palette";
import { PassToasts } from "./PassToasts";
import { Brand, Sidebar } from "./Sidebar";
import { SignedOut, SignInExpired } from "./SignedOut";
import { lastProject, SessionContext, useFollowProject, useSession } from "./session";
import classes from "./shell.module.css";

const Shortcuts = onDemand(() => import("./Shortcuts"));

export function Shell() {
  const { data, nodes, error } = usePages(SessionDocument, {}, (data) => data.projects, { all: true });
  const isSignedOut = signedOut.useValue();
  const inUrl = useParams({ strict: false }).project;
  const last = lastProject.useValue();
  const session = useMemo(() => {
    const projects = nodes.toSorted((one, other) => one.name.localeCompare(other.name));
    const named = (key?: string | null) => projects.find((project) => project.key === key);
    return data && { viewer: data.viewer, projects, project: named(inUrl) ?? named(last) ?? projects[0] };
  }, [data, nodes, inUrl, last]);
  useFollowProject(inUrl && session?.project?.key);

  if (!session) return <main className={classes.alone}>{isSignedOut ? <SignedOut /> : <Pending error={error} />}</main>;
  return (
    <SessionContext value={session}>
      {/* Another window may switch to another organisation. No form or cursor carries over to that. */}
      <Frame key={session.viewer.person?.id} />
    </SessionContext>
  );
}

function Frame() {
  const { project } = useSession();
  const navigate = useNavigate();
  const main = useRef<HTMLElement>(null);
  const open = overlay.useValue();
  const isSignedOut = signedOut.useValue();
  const isLost = connectionLost.useValue();
  useWindowEvent("keydown", handleKey);
  useCommands([
    { label: "Search and commands", keys: "mod+k", keyboardOnly: true, run: () => overlay.set("palette") },
    { label: "Keyboard shortcuts", keys: "?", run: () => overlay.set("shortcuts") },
    ...[...personal, ...(project ? inProject : []), ...inOrganisation].map(({ label, keys, to }) => ({
      label: `Go to ${label}`,
      keys,
      run: () => navigate({ to, params: { project: project?.key } }),
    })),
  ]);
  return (
    <div className={classes.shell}>
      <Button className={classes.skip} onClick={() => main.current?.focus()}>
        Skip the navigation
      </Button>
      <div className={classes.side}>
        <Sidebar />
      </div>
      <div className={classes.top}>
        <ActionIcon size="lg" aria-label="Open the navigation" onClick={() => overlay.set("navigation")}>
          <Menu />
        </ActionIcon>
        <Brand />
        <ActionIcon size="lg" aria-label="Search" onClick={() => overlay.set("palette")}>
          <Search />
        </ActionIcon>
      </div>
      <main ref={main} tabIndex={-1} className={classes.main}>
        <div role="status" className={classes.banner}>
          {isSignedOut && <SignInExpired />}
          {isLost && !isSignedOut && <Callout tone="warn">The connection to the server is lost. Reconnecting…</Callout>}
        </div>
        <Outlet />
      </main>
      <Drawer.Root opened={open === "navigation"} onClose={closeOverlay} size={270} lockScroll={false}>
        <Drawer.Overlay backgroundOpacity={0.4} />
        <Drawer.Content aria-label="Navigation">
          <Sidebar />
        </Drawer.Content>
      </Drawer.Root>
      {/* Never lazy: what is typed while it loaded would be taken for shortcuts. */}
      {open === "palette" && <Palette />}
      <Suspense>{open === "shortcuts" && <Shortcuts />}</Suspense>
      {!isSignedOut && <PassToasts />}
    </div>
  );
}
