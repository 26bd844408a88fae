// Text to copy, such as a secret that is shown once.
import { Button, Group, Modal, Stack } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./settings.module.css";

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
