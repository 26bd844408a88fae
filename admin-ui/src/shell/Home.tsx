// The start page leads to the last project visited.
import { Button } from "@mantine/core";
import { Link, Navigate } from "@tanstack/react-router";
import { FolderOpen } from "lucide-react";
import { Empty } from "@/ui/states";
import { useSession } from "./session";

export function Home() {
  const { project } = useSession();
  if (project) return <Navigate to="/p/$project" params={{ project: project.key }} replace />;
  const settings = (
    <Button component={Link} to="/settings/projects">
      Open settings
    </Button>
  );
  return (
    <Empty icon={FolderOpen} title="No projects yet" action={settings}>
      An owner can create a project, or give you access to one, in the settings.
    </Empty>
  );
}
