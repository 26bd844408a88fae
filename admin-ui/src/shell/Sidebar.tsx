// The navigation, with the project picker.
import { Menu } from "@mantine/core";
import { Link, useLocation, useNavigate } from "@tanstack/react-router";
import { Check, ChevronsUpDown, Search } from "lucide-react";
import { Keys } from "@/ui/Keys";
import logo from "@/ui/logo.svg";
import { AccountMenu } from "./AccountMenu";
import { type Destination, inOrganisation, inProject, personal } from "./navigation";
import { closeOverlay, overlay } from "./overlay";
import { useSession } from "./session";
import classes from "./shell.module.css";

export function NavItem({ destination: { to, label, icon: Icon, useCount } }: { destination: Destination }) {
  const { project } = useSession();
  return (
    <Link
      to={to}
      params={{ project: project?.key }}
      className={classes.item}
      activeOptions={{ exact: to === "/p/$project", includeSearch: false }}
      onClick={closeOverlay}
    >
      {Icon && <Icon />}
      <span>{label}</span>
      {useCount && <Count useCount={useCount} />}
    </Link>
  );
}

function Count({ useCount }: { useCount: () => number | undefined }) {
  const count = useCount();
  return count ? <small>{count > 99 ? "99+" : count}</small> : null;
}

function ProjectPicker() {
  const { projects, project } = useSession();
  const navigate = useNavigate();
  const { pathname } = useLocation();
  // Switching projects keeps the kind of screen.
  const to = inProject.findLast(({ to }) => pathname.startsWith(to.replace("$project", project?.key ?? "")))?.to;
  return (
    <Menu width={240}>
      <Menu.Target>
        <button type="button" className={classes.item} data-strong aria-label={`Project: ${project?.name}`}>
          <span>{project?.name}</span>
          <ChevronsUpDown />
        </button>
      </Menu.Target>
      <Menu.Dropdown mah="60vh" style={{ overflowY: "auto" }}>
        {projects.map(({ key, name }) => (
          <Menu.Item
            key={key}
            rightSection={key === project?.key && <Check />}
            onClick={() => navigate({ to: to ?? "/p/$project", params: { project: key } })}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

const items = (destinations: Destination[]) =>
  destinations.map((destination) => <NavItem key={destination.to} destination={destination} />);

export function Brand() {
  return (
    <div className={classes.brand}>
      <img src={logo} alt="Hardwon" width={22} height={22} />
      <span>{useSession().viewer.organisation.name}</span>
    </div>
  );
}

export function Sidebar() {
  const { project } = useSession();
  return (
    <nav aria-label="Main" className={classes.sidebar}>
      <Brand />
      <div>
        <button type="button" className={classes.item} onClick={() => overlay.set("palette")}>
          <Search />
          <span>Search</span>
          <Keys keys="mod+k" />
        </button>
        {items(personal)}
      </div>
      {project && (
        <div>
          <ProjectPicker />
          {items(inProject)}
        </div>
      )}
      <div style={{ marginTop: "auto" }}>
        {items(inOrganisation)}
        <AccountMenu />
      </div>
    </nav>
  );
}
