// A question that ends in one named action. Mount it to open it.
import { Button, Group, Modal, Stack, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Action } from "./Action";
import { Problem } from "./states";
import { useReturnFocus } from "./useReturnFocus";

type Props = {
  title: string;
  /** The button's text, such as "Archive entry". */
  action: string;
  danger?: boolean;
  unavailable?: string | null;
  /** From useAction. */
  state: { busy: boolean; errors: readonly { message: string }[] };
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
};

export function FormDialog({ title, action, danger, unavailable, state, onSubmit, onClose, children }: Props) {
  useReturnFocus();
  return (
    <Modal opened title={title} onClose={onClose} closeOnClickOutside={false}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (!unavailable && !state.busy) onSubmit();
        }}
      >
        <Stack gap="sm">
          {children}
          <Problem errors={state.errors} />
          <Group justify="flex-end" gap="xs" mt={4}>
            <Button onClick={onClose}>Cancel</Button>
            <Action
              primary
              type="submit"
              color={danger ? "red" : "blue"}
              loading={state.busy}
              unavailable={unavailable}
            >
              {action}
            </Action>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

type ReasonProps = Pick<Props, "title" | "action" | "state" | "onClose"> & {
  hint: string;
  onSubmit: (reason: string) => void;
};

export function ReasonDialog({ hint, onSubmit, ...dialog }: ReasonProps) {
  const [reason, setReason] = useState("");
  return (
    <FormDialog {...dialog} unavailable={reason.trim() ? null : "Give a reason."} onSubmit={() => onSubmit(reason)}>
      <TextInput
        data-autofocus
        label="Reason"
        description={hint}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
    </FormDialog>
  );
}
