// What can be done on the present screen. One list feeds the keyboard, the palette and the shortcut sheet.
import { useLayoutEffect, useState } from "react";
import { toast } from "./toast";

export type Command = {
  label: string;
  /** "e", "mod+enter", or a sequence such as "g i". Alternatives are separated by "|". */
  keys?: string;
  run: () => void;
  /** Why it can't be done now. */
  unavailable?: string | null;
  /** Keeps it out of the palette, as for moving through a list. */
  keyboardOnly?: boolean;
};

const sources = new Set<{ order: number; commands: Command[] }>();
let rendered = 0;

/** The latest to be rendered come first, so a screen's keys win over the shell's. */
export const currentCommands = () =>
  [...sources].sort((one, other) => other.order - one.order).flatMap((source) => source.commands);

/** Offers commands for as long as the component is mounted. */
export function useCommands(commands: Command[]) {
  const [source] = useState(() => ({ order: rendered++, commands }));
  useLayoutEffect(() => {
    source.commands = commands;
  });
  useLayoutEffect(() => {
    sources.add(source);
    return () => void sources.delete(source);
  }, [source]);
}

export function runCommand(command: Command) {
  if (command.unavailable) toast(command.unavailable);
  else command.run();
}

const SEQUENCE_MILLISECONDS = 1500;
let prefix = { key: "", at: 0 };

function keyName(event: KeyboardEvent) {
  // On a Cyrillic or Greek layout, the key's position stands in for the Latin letter.
  const foreign = /^\P{ASCII}$/u.test(event.key) && event.code.startsWith("Key");
  const key = (foreign ? event.code.slice(3) : event.key).toLowerCase();
  return event.metaKey || event.ctrlKey ? `mod+${key}` : key;
}

function belongsToTarget(key: string, target: Element) {
  // The key that closes a dialog arrives here when that has left the document already.
  if (document.querySelector("[aria-modal=true], [role=menu]") || target.closest("[role=dialog], [role=menu]"))
    return true;
  if (key.startsWith("mod+") || key === "escape") return false;
  if (key === "enter" && target.closest("a, button, summary")) return true;
  return target.matches("input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]");
}

export function handleKey(event: KeyboardEvent) {
  if (!event.key || event.defaultPrevented || event.altKey || event.isComposing) return;
  const key = keyName(event);
  // For a field in a shadow root, `event.target` is the root's host.
  if (belongsToTarget(key, event.composedPath()[0] as Element)) return;
  const typed = prefix.key && event.timeStamp - prefix.at < SEQUENCE_MILLISECONDS ? `${prefix.key} ${key}` : key;
  const commands = currentCommands();
  const command = commands.find(({ keys }) => keys?.split("|").includes(typed));
  prefix = { key: commands.some(({ keys }) => keys?.startsWith(`${typed} `)) ? typed : "", at: event.timeStamp };
  if (!command) return;
  event.preventDefault();
  // A key held down may run through a list, but must not accept or archive all of it.
  if (!event.repeat || command.keyboardOnly) runCommand(command);
}
