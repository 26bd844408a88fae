// The viewer's own menu, at the foot of the sidebar.
import { Avatar, Menu, useMantineColorScheme } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Check, Keyboard, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { Keys } from "@/ui/Keys";
import { Organisations, SignOut } from "./AccountItems";
import { closeOverlay, overlay } from "./overlay";
import { useSession } from "./session";
import classes from "./shell.module.css";

const SCHEMES = [
  ["auto", "Same as the system", Monitor],
  ["light", "Light", Sun],
  ["dark", "Dark", Moon],
] as const;

export function AccountMenu() {
  const { viewer } = useSession();
  const { colorScheme, setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  return (
    <Menu position="top-start" width={220}>
      <Menu.Target>
        <button type="button" className={classes.item}>
          <Avatar name={viewer.person?.name} size={20} aria-hidden />
          <span>{viewer.person?.name}</span>
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Organisations />
        <Menu.Label>Theme</Menu.Label>
        {SCHEMES.map(([scheme, label, Icon]) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon />}
            rightSection={scheme === colorScheme && <Check />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<Keyboard />} rightSection={<Keys keys="?" />} onClick={() => overlay.set("shortcuts")}>
          Keyboard shortcuts
        </Menu.Item>
        <Menu.Item component={Link} to="/settings/profile" leftSection={<UserRound />} onClick={closeOverlay}>
          Profile
        </Menu.Item>
        <SignOut />
      </Menu.Dropdown>
    </Menu>
  );
}
