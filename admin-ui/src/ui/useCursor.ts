// The keys that move through a list.
import { useEffect, useRef, useState } from "react";
import { useCommands } from "./commands";

/**
 * Moves through `items` with J and K, and returns the one that the keyboard is on. Enter calls `onOpen`. While one is
 * open (`openId`), moving opens the next; and when it leaves the list, so does the one that takes its place.
 */
export function useCursor<T extends { id: string }>(
  items: readonly T[],
  openId: string | undefined,
  onOpen: (item: T | undefined) => void,
) {
  const [cursorId, setCursorId] = useState(openId);
  if (openId && openId !== cursorId) setCursorId(openId);
  const index = items.findIndex(({ id }) => id === cursorId);

  const before = useRef({ items, index });
  useEffect(() => {
    const was = before.current;
    before.current = { items, index };
    if (index >= 0 || was.index < 0 || was.items[was.index]?.id !== cursorId) return;
    const stillThere = new Set(items.map(({ id }) => id));
    const others = [...was.items.slice(was.index), ...was.items.slice(0, was.index).reverse()];
    const next = others.find(({ id }) => stillThere.has(id));
    if (openId) onOpen(next);
    else setCursorId(next?.id);
  });

  function move(step: number) {
    const next = items[index + step];
    // Or Enter would go to the link that was last clicked, and not to this row.
    (document.activeElement as HTMLElement | null)?.blur();
    if (next && openId) onOpen(next);
    else if (next) setCursorId(next.id);
  }
  useCommands([
    { label: "Next in the list", keys: "j|arrowdown", keyboardOnly: true, run: () => move(1) },
    { label: "Previous in the list", keys: "k|arrowup", keyboardOnly: true, run: () => move(-1) },
    { label: "Open", keys: "enter", keyboardOnly: true, run: () => index >= 0 && onOpen(items[index]) },
  ]);
  return items[index];
}
