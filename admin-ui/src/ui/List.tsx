// A list of any length that draws only the rows in view, and the keys that move through it.
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useCommands } from "./commands";
import classes from "./ui.module.css";
import { useRowsInView } from "./useRowsInView";

export { RowLink } from "./Facts";

const ROWS_AHEAD = 40;

type Props<T> = {
  label: string;
  items: readonly T[];
  rowHeight?: number;
  /** The id of the row that the keyboard is on. */
  current?: string;
  onNearEnd?: () => void;
  /** Told the ids of the rows in or near view, and of the current one. */
  onView?: (ids: string[]) => void;
  children: (item: T) => ReactNode;
};

export function List<T extends { id: string }>(props: Props<T>) {
  const { label, items, rowHeight = 40, current, onNearEnd, onView, children } = props;
  const { scroller, first, end, reveal } = useRowsInView(rowHeight);
  const nearEnd = end + ROWS_AHEAD > items.length;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  }, [nearEnd, onNearEnd]);

  // In steps, so that this doesn't run in each frame of scrolling.
  const from = Math.max(Math.floor(first / ROWS_AHEAD) - 1, 0) * ROWS_AHEAD;
  const to = (Math.ceil(end / ROWS_AHEAD) + 1) * ROWS_AHEAD;
  useEffect(() => {
    onView?.([...items.slice(from, to).map(({ id }) => id), ...(current ? [current] : [])]);
  }, [items, from, to, current, onView]);

  const currentIndex = current ? items.findIndex(({ id }) => id === current) : -1;
  useEffect(() => {
    if (currentIndex >= 0) reveal(currentIndex);
  }, [currentIndex, reveal]);

  return (
    <div ref={scroller} className={classes.scroller}>
      <ul aria-label={label} style={{ height: items.length * rowHeight, margin: 0, padding: 0 }}>
        {items.slice(first, end).map((item, offset) => {
          const index = first + offset;
          return (
            <li
              key={item.id}
              className={classes.row}
              data-current={index === currentIndex || undefined}
              style={{ height: rowHeight, transform: `translateY(${index * rowHeight}px)` }}
            >
              {children(item)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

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
