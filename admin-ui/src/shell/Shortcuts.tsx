// The sheet of the keys that work on this screen.
import { Group, Modal } from "@mantine/core";
import { useState } from "react";
import { currentCommands } from "@/ui/commands";
import { Keys } from "@/ui/Keys";
import { useReturnFocus } from "@/ui/useReturnFocus";
import { closeOverlay } from "./overlay";

export default function Shortcuts() {
  useReturnFocus();
  const [commands] = useState(currentCommands);
  const effective = commands.filter(({ keys }, index) => commands.findIndex((first) => first.keys === keys) === index);
  return (
    <Modal opened title="Keyboard shortcuts" size="lg" onClose={closeOverlay}>
      <div style={{ columns: "2 240px", columnGap: 40, lineHeight: 2.2 }}>
        {effective.map(
          ({ label, keys }) =>
            keys && (
              <Group key={keys} justify="space-between" wrap="nowrap">
                {label}
                <Keys keys={keys} />
              </Group>
            ),
        )}
      </div>
    </Modal>
  );
}
