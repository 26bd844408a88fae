// A list of any length that draws only the rows in view.
import { type ReactNode, useEffect } from "react";
import classes from "./ui.module.css";
import { useRowsInView } from "./useRowsInView";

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
