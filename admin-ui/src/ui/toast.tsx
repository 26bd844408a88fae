// A short message about something that has happened. An error belongs where it happened, in a Problem.
import { CloseButton } from "@mantine/core";
import type { ReactNode } from "react";
import { createStore } from "./store";
import classes from "./ui.module.css";

type Toast = { id: number; message: ReactNode; action?: ReactNode };

const SHOWN_MILLISECONDS = 7000;
const shown = createStore<Toast[]>([]);
const dismiss = (id: number) => shown.set(shown.get().filter((other) => other.id !== id));
let count = 0;

/** `action` is a button or link; using it closes the message. */
export function toast(message: ReactNode, action?: ReactNode) {
  const id = count++;
  shown.set([...shown.get().slice(-2), { id, message, action }]);
  setTimeout(() => dismiss(id), SHOWN_MILLISECONDS);
}

export function Toasts() {
  return (
    <div role="log" aria-label="Messages" className={classes.toasts}>
      {shown.useValue().map(({ id, message, action }) => (
        <div
          key={id}
          onClickCapture={(event) => (event.target as Element).closest("a, button") && setTimeout(dismiss, 0, id)}
        >
          <p>{message}</p>
          {action}
          <CloseButton size="sm" aria-label="Close" />
        </div>
      ))}
    </div>
  );
}
