// The frame around the sections of Settings.
import { Navigate, Outlet } from "@tanstack/react-router";
import { NavItem } from "@/shell/Sidebar";
import { Column, Page } from "@/ui/Page";
import { sections } from "./sections";
import classes from "./settings.module.css";

export function Settings() {
  return (
    <Page title="Settings" width="full">
      <div className={classes.frame}>
        <nav aria-label="Settings" className={classes.sections}>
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
