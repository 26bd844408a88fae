// Where one can go. The sidebar, the palette and the shortcuts are all made from these lists.
import type { LinkProps } from "@tanstack/react-router";
import {
  Bell,
  BookOpen,
  Braces,
  ChartColumn,
  Eye,
  FileUp,
  House,
  Inbox,
  ListChecks,
  type LucideIcon,
  RefreshCw,
  ScrollText,
  Settings,
  Sparkles,
} from "lucide-react";
import { useInboxCount } from "@/features/inbox/useInboxCount";
import { useUnreadCount } from "@/features/notifications/useUnreadCount";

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
  { label: "Notifications", to: "/notifications", icon: Bell, keys: "g n", useCount: useUnreadCount },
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

export const inOrganisation: Destination[] = [
  { label: "Audit log", to: "/audit", icon: ScrollText, keys: "g a" },
  { label: "Usage", to: "/usage", icon: ChartColumn, keys: "g u" },
  { label: "API explorer", to: "/explorer", icon: Braces, keys: "g x" },
  { label: "Settings", to: "/settings", icon: Settings, keys: "g s" },
];
