// Where one can go. The sidebar, the palette and the shortcuts are all made from these lists.
import type { LinkProps } from "@tanstack/react-router";
import { House, type LucideIcon, Settings } from "lucide-react";

export type Destination = {
  label: string;
  to: NonNullable<LinkProps["to"]>;
  icon?: LucideIcon;
  keys?: string;
  /** A hook for the number beside it. */
  useCount?: () => number | undefined;
};

export const personal: Destination[] = [];

export const inProject: Destination[] = [{ label: "Overview", to: "/p/$project", icon: House, keys: "g o" }];

export const inOrganisation: Destination[] = [{ label: "Settings", to: "/settings", icon: Settings, keys: "g s" }];
