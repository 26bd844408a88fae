// The frame around the sections of Settings.
import { Navigate, Outlet, useLocation } from "@tanstack/react-router";
import { useEffect, useRef } from "react";
import { NavItem } from "@/shell/Sidebar";
import { Column, Page } from "@/ui/Page";
import { sections } from "./sections";
import classes from "./settings.module.css";

export function Settings() {
  const nav = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  // biome-ignore lint/correctness/useExhaustiveDependencies: on a phone, each new section may be beyond the edge
  useEffect(() => {
    nav.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [pathname]);
  return (
    <Page title="Settings" width="full">
      <div className={classes.frame}>
        <nav ref={nav} aria-label="Settings" className={classes.sections}>
          {sections.map((section) => (
            <NavItem key={section.to} destination={section} />
          ))}
        </nav>
        <Column width={760}>
          <Outlet />
        </Column>
      </div>
    </Page>
  );
}

export const FirstSection = () => sections[0] && <Navigate to={sections[0].to} replace />;
