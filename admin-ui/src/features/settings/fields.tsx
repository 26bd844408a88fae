// The fields that the forms of Settings share.
import { Group, NativeSelect, Radio, Stack, TextInput, Tooltip } from "@mantine/core";
import { useState } from "react";
import type { Role } from "@/graphql/generated";
import { Action } from "@/ui/Action";
import { label } from "@/ui/format";
import { Problem } from "@/ui/states";
import { useOwnerOnly } from "./parts";

type State = { busy: boolean; errors: readonly { message: string }[] };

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
