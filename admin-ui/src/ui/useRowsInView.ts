// Which rows of a scrolling list to draw. All have one height, so this is arithmetic, where a library weighs 13 kB.
import { useCallback, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";

const SPARE_ROWS = 8;

/** The rows are from `first` up to `end`, which may lie past the last one. */
export function useRowsInView(rowHeight: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const [end, setEnd] = useState(0);

  useLayoutEffect(() => {
    const box = scroller.current as HTMLDivElement;
    function measure() {
      setFirst(Math.max(Math.floor(box.scrollTop / rowHeight) - SPARE_ROWS, 0));
      setEnd(Math.ceil((box.scrollTop + box.clientHeight) / rowHeight) + SPARE_ROWS);
    }
    // In the same frame, so that a fast scroll shows no gap.
    const onScroll = () => flushSync(measure);
    const sizes = new ResizeObserver(measure);
    measure();
    sizes.observe(box);
    box.addEventListener("scroll", onScroll);
    return () => {
      sizes.disconnect();
      box.removeEventListener("scroll", onScroll);
    };
  }, [rowHeight]);

  /** Scrolls no further than it takes to show the row. */
  const reveal = useCallback(
    (index: number) => {
      const box = scroller.current as HTMLDivElement;
      const top = index * rowHeight;
      box.scrollTop = Math.min(Math.max(box.scrollTop, top + rowHeight - box.clientHeight), top);
    },
    [rowHeight],
  );
  return { scroller, first, end, reveal };
}
