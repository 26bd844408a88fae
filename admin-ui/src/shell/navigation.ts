// Where one can go. The sidebar, the palette and the shortcuts are all made from these lists.
import type { LinkProps } from "@tanstack/react-router";
import {
  BookOpen,
  Eye,
  FileUp,
  House,
  Inbox,
  ListChecks,
  type LucideIcon,
  RefreshCw,
  Settings,
  Sparkles,
} from "lucide-react";
import { useInboxCount } from "@/features/inbox/useInboxCount";

export type Destination = {
  label: string;
  to: NonNullable<LinkProps["to"]>;
  icon?: LucideIcon;
  keys?: string;
  /** A hook for the number beside it. */
  useCount?: () => number | undefined;
};

export const personal: Destination[] = [
  { label: "Inbox", to: "/inbox", icon: Inbox, keys: "g i", useCount: useInboxCount },
];

export const inProject: Destination[] = [
  { label: "Overview", to: "/p/$project", icon: House, keys: "g o" },
  { label: "Entries", to: "/p/$project/entries", icon: BookOpen, keys: "g e" },
  { label: "AI feed", to: "/p/$project/feed", icon: Sparkles, keys: "g f" },
  { label: "Passes", to: "/p/$project/passes", icon: RefreshCw, keys: "g p" },
  { label: "Tasks", to: "/p/$project/tasks", icon: ListChecks, keys: "g t" },
  { label: "What the agent sees", to: "/p/$project/briefing", icon: Eye, keys: "g b" },
  { label: "Import", to: "/p/$project/import", icon: FileUp },
];

export const inOrganisation: Destination[] = [{ label: "Settings", to: "/settings", icon: Settings, keys: "g s" }];
