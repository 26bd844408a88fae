// A list of any length that draws only the rows in view, and the keys that move through it.
import { createLink } from "@tanstack/react-router";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { useCommands } from "./commands";
import classes from "./ui.module.css";

const ROWS_AHEAD = 40;

type Props<T> = {
  label: string;
  items: readonly T[];
  rowHeight?: number;
  /** The id of the row that the keyboard is on. */
  current?: string;
  onNearEnd?: () => void;
  children: (item: T) => ReactNode;
};

export function List<T extends { id: string }>(props: Props<T>) {
  const { label, items, rowHeight = 40, current, onNearEnd, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const rows = virtualizer.getVirtualItems();
  const nearEnd = (rows.at(-1)?.index ?? 0) + ROWS_AHEAD >= items.length;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  }, [nearEnd, onNearEnd]);

  const currentIndex = current ? items.findIndex(({ id }) => id === current) : -1;
  useEffect(() => {
    if (currentIndex >= 0) virtualizer.scrollToIndex(currentIndex);
  }, [currentIndex, virtualizer]);

  return (
    <div ref={scroller} className={classes.scroller}>
      <ul aria-label={label} style={{ height: virtualizer.getTotalSize(), margin: 0, padding: 0 }}>
        {rows.map(({ index, start }) => {
          const item = items[index] as T;
          return (
            <li
              key={item.id}
              className={classes.row}
              data-current={index === currentIndex || undefined}
              style={{ height: rowHeight, transform: `translateY(${start}px)` }}
            >
              {children(item)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

/** A row's title. A click anywhere on the row follows it, except on a control with `pos="relative"` after it. */
export const RowLink = createLink((props: ComponentProps<"a">) => <a {...props} className={classes.rowLink} />);

/** Moves through `items` with J and K. When the current one leaves the list, the next takes its place. */
export function useCursor<T extends { id: string }>(items: readonly T[], open?: (item: T) => void, start = -1) {
  const [place, setPlace] = useState<{ id?: string; index: number }>({ index: start });
  const found = items.findIndex(({ id }) => id === place.id);
  const index = found >= 0 ? found : Math.min(place.index, items.length - 1);
  const current = items[index];
  if (current && (current.id !== place.id || index !== place.index)) setPlace({ id: current.id, index });
  const moveTo = (to: number) => items[to] && setPlace({ id: items[to].id, index: to });
  useCommands([
    { label: "Next in the list", keys: "j|arrowdown", keyboardOnly: true, run: () => moveTo(index + 1) },
    { label: "Previous in the list", keys: "k|arrowup", keyboardOnly: true, run: () => moveTo(index - 1) },
    ...(open && current ? [{ label: "Open", keys: "enter", keyboardOnly: true, run: () => open(current) }] : []),
  ]);
  return [current, (item: T) => moveTo(items.indexOf(item))] as const;
}
