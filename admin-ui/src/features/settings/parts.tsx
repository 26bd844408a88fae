// What the sections of Settings are made of.
import { Button, Group, Modal, NativeSelect, Radio, Stack, Switch, TextInput, Tooltip } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Role } from "@/graphql/generated";
import { useSession } from "@/shell/session";
import { Action } from "@/ui/Action";
import { label } from "@/ui/format";
import { Callout, Problem } from "@/ui/states";
import classes from "./settings.module.css";

type State = { busy: boolean; errors: readonly { message: string }[] };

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

type FieldProps = {
  label: string;
  description?: string;
  value: string;
  action: string;
  unavailable?: string | null;
  state: State;
  onSave: (value: string) => Promise<{ ok: boolean }>;
};

/** One text that is saved by itself. */
export function SavedField({ value, action, unavailable, state, onSave, ...input }: FieldProps) {
  const [typed, setTyped] = useState(value);
  const [saved, setSaved] = useState(value);
  const reason = unavailable ?? (typed === saved ? "Nothing has changed." : null);
  return (
    <form
      onSubmit={async (event) => {
        event.preventDefault();
        if (!reason && (await onSave(typed)).ok) setSaved(typed);
      }}
    >
      <Stack gap="xs">
        <Group gap="xs" align="flex-end" wrap="nowrap">
          <TextInput
            {...input}
            w={340}
            value={typed}
            disabled={!!unavailable}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Action type="submit" size="sm" flex="none" loading={state.busy} unavailable={reason}>
            {action}
          </Action>
        </Group>
        <Problem errors={state.errors} />
      </Stack>
    </form>
  );
}

/** A key follows the name until it is typed over. */
export function useNameAndKey(initial = "") {
  const [name, setName] = useState(initial);
  const [typed, setTyped] = useState<string>();
  const derived = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-");
  const key = typed ?? derived?.slice(0, 63) ?? "";
  const nameField = (
    <TextInput data-autofocus label="Name" value={name} onChange={({ target }) => setName(target.value)} />
  );
  const keyField = (
    <TextInput
      label="Key"
      description="Names it in commands and addresses. It can't be changed later."
      value={key}
      onChange={({ target }) => setTyped(target.value)}
    />
  );
  return { name, key, nameField, keyField };
}

type ChoiceProps<V extends string> = {
  name: string;
  /** What each value means. */
  options: Record<V, string>;
  value: V;
  /** One that the viewer may not choose. */
  closed?: V;
  onChange: (value: V) => void;
};

export function Choice<V extends string>({ name, options, value, closed, onChange }: ChoiceProps<V>) {
  return (
    <Radio.Group label={name} value={value} onChange={(chosen) => onChange(chosen as V)}>
      <Stack gap="xs" mt={6}>
        {Object.entries<string>(options).map(([each, description]) => (
          <Radio key={each} value={each} label={label(each)} description={description} disabled={each === closed} />
        ))}
      </Stack>
    </Radio.Group>
  );
}

type RoleProps = { of: string; value: Role; roles: Role[]; onChange: (role: Role) => void };

export function RoleSelect({ of, value, roles, onChange }: RoleProps) {
  const reason = useOwnerOnly();
  return (
    <Tooltip label={reason} disabled={!reason}>
      <div>
        <NativeSelect
          aria-label={`Role of ${of}`}
          size="xs"
          w={92}
          value={value}
          disabled={!!reason}
          data={roles.map((role) => ({ value: role, label: label(role) }))}
          onChange={({ target }) => onChange(target.value as Role)}
        />
      </div>
    </Tooltip>
  );
}

/** A click selects all of it too, since browsers give no clipboard to a page that came over plain HTTP. */
export function Copyable({ what, children }: { what: string; children: string }) {
  const { copy, copied, error } = useClipboard();
  return (
    <div className={classes.copyable}>
      <pre>{children}</pre>
      <Button
        aria-label={`Copy the ${what}`}
        leftSection={copied ? <Check /> : <Copy />}
        onClick={() => copy(children)}
      >
        {error ? "Select it to copy" : copied ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}

type OnceProps = { title: string; what: string; secret: string; onClose: () => void; children: ReactNode };

/** A secret that the server will not show again. */
export function ShownOnce({ title, what, secret, onClose, children }: OnceProps) {
  return (
    <Modal opened title={title} size={520} onClose={onClose} closeOnClickOutside={false}>
      <Stack gap="sm">
        <div>{children}</div>
        <Copyable what={what}>{secret}</Copyable>
        <Group justify="flex-end">
          <Button variant="filled" onClick={onClose}>
            Done
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

export type Probe = { ok: boolean; message: string } | null | undefined;

export const ProbeResult = ({ probe }: { probe: Probe }) =>
  probe && <Callout tone={probe.ok ? "good" : "bad"}>{probe.message}</Callout>;
