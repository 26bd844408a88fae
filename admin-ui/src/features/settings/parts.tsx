// The rows that the sections of Settings are made of, and who may change them.
import { Switch } from "@mantine/core";
import type { ReactNode } from "react";
import { useSession } from "@/shell/session";
import { Callout } from "@/ui/states";
import classes from "./settings.module.css";

/** Null for an owner, and for anyone else the reason why a control is unavailable. */
export const useOwnerOnly = () =>
  useSession().viewer.permissions.includes("ADMINISTER") ? null : "Only an owner can change this.";

/** Says once, above a section's disabled fields, why they are. */
export function OwnerNote() {
  return useOwnerOnly() && <Callout>Only an owner can change these settings.</Callout>;
}

/** A row's two lines of text. */
export function Named({ name, badges, children }: { name: ReactNode; badges?: ReactNode; children?: ReactNode }) {
  return (
    <div>
      <span className={classes.name}>
        <b>{name}</b>
        {badges}
      </span>
      {children && <p>{children}</p>}
    </div>
  );
}

/** A row of Rows: a Named, and its controls. */
export const Setting = ({ children }: { children: ReactNode }) => <div className={classes.setting}>{children}</div>;

type SwitchProps = { name: string; checked: boolean; onChange: (checked: boolean) => void; children: ReactNode };

export function SwitchRow({ name, checked, onChange, children }: SwitchProps) {
  return (
    <Setting>
      <Named name={name}>{children}</Named>
      <Switch
        aria-label={name}
        checked={checked}
        disabled={!!useOwnerOnly()}
        withThumbIndicator={false}
        onChange={({ target }) => onChange(target.checked)}
      />
    </Setting>
  );
}

export type Probe = { ok: boolean; message: string } | null | undefined;

export const ProbeResult = ({ probe }: { probe: Probe }) =>
  probe && <Callout tone={probe.ok ? "good" : "bad"}>{probe.message}</Callout>;
