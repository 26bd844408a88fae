// Mantine gives the focus back when a dialog closes, but not when it is unmounted while open, as ours are.
import { useEffect, useState } from "react";

export function useReturnFocus() {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(
    () => () => {
      // What the dialog led to may have taken it already.
      if (document.activeElement === document.body) opener?.focus();
    },
    [opener],
  );
}
