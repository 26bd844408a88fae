// A button that can say why it is unavailable, and that doubles as a shortcut and a palette command.
import { Button, type ButtonProps, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import { useCommands } from "./commands";
import { Keys } from "./Keys";
import classes from "./ui.module.css";

type Props = Omit<ButtonProps, "children" | "disabled"> & {
  children: string;
  onClick?: () => void;
  icon?: LucideIcon;
  /** Gives it a shortcut and a place in the palette. */
  keys?: string;
  /** The reason. The button stays focusable, so that keyboard and touch reach the explanation too. */
  unavailable?: string | null;
  primary?: boolean;
  type?: "submit";
};

export function Action({ children, onClick, icon: Icon, keys, unavailable, primary, type, ...rest }: Props) {
  useCommands(keys && onClick && !rest.loading ? [{ label: children, keys, run: onClick, unavailable }] : []);
  return (
    <Tooltip label={unavailable} disabled={!unavailable} openDelay={0}>
      <Button
        variant={primary ? "filled" : "default"}
        type={unavailable ? "button" : type}
        leftSection={Icon && <Icon />}
        rightSection={
          keys && (
            <span aria-hidden>
              <Keys keys={keys} />
            </span>
          )
        }
        classNames={{ section: classes.actionSection }}
        data-disabled={unavailable ? true : undefined}
        aria-disabled={unavailable ? true : undefined}
        aria-description={unavailable ?? undefined}
        onClick={unavailable ? undefined : onClick}
        {...rest}
      >
        {children}
      </Button>
    </Tooltip>
  );
}

/** The reason to give where the API says that the viewer may not make a change. */
export const needsEditor = (viewerMay: boolean) =>
  viewerMay ? null : "This takes the editor role here. An owner can change your role.";
