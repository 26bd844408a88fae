// A keyboard shortcut, drawn as keys.
import classes from "./ui.module.css";

const NAMES: Record<string, string> = {
  mod: /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl",
  enter: "↵",
  escape: "Esc",
};

export function Keys({ keys }: { keys: string }) {
  return (
    <span className={classes.keys}>
      {keys
        .split("|")[0]
        ?.split(/[ +]/)
        .map((key) => (
          <kbd key={key}>{NAMES[key] ?? key.toUpperCase()}</kbd>
        ))}
    </span>
  );
}
