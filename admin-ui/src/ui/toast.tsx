// A short message about something that has happened. An error belongs where it happened, in a Problem.
import { Button, CloseButton } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { createStore } from "./store";
import classes from "./ui.module.css";

type Toast = { id: number; message: string; link?: { label: string; to: string; search?: object } };

const SHOWN_MILLISECONDS = 7000;
const shown = createStore<Toast[]>([]);
const dismiss = (id: number) => shown.set(shown.get().filter((other) => other.id !== id));
let count = 0;

export function toast(message: string, link?: Toast["link"]) {
  const id = count++;
  shown.set([...shown.get().slice(-2), { id, message, link }]);
  setTimeout(dismiss, SHOWN_MILLISECONDS, id);
}

export function Toasts() {
  return (
    <div role="log" aria-label="Messages" className={classes.toasts}>
      {shown.useValue().map(({ id, message, link }) => (
        <div key={id}>
          <p>{message}</p>
          {link && (
            <Button
              renderRoot={(props) => <Link {...props} to={link.to} search={link.search} />}
              onClick={() => dismiss(id)}
            >
              {link.label}
            </Button>
          )}
          <CloseButton size="sm" aria-label="Close" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
