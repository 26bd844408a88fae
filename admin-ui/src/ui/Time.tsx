// Times, always in the viewer's own zone.
import { createStore } from "./store";
import classes from "./ui.module.css";

const MINUTE = 60_000;
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });
const withTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const withYear = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const thisYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

const clock = createStore(0);
setInterval(() => clock.set(Date.now()), MINUTE / 2);

function brief(date: Date) {
  const now = new Date();
  const minutes = Math.floor((now.getTime() - date.getTime()) / MINUTE);
  if (Math.abs(minutes) <= 1) return "just now";
  if (minutes > 0 && minutes < 60) return `${minutes} min ago`;
  if (minutes > 0 && minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return (date.getFullYear() === now.getFullYear() ? thisYear : withYear).format(date);
}

export function Time({ at, exact }: { at: string; exact?: boolean }) {
  clock.useValue();
  const date = new Date(at);
  return (
    <time className={classes.time} dateTime={at} title={full.format(date)}>
      {exact ? withTime.format(date) : brief(date)}
    </time>
  );
}

/** The instant at which a date field's day ("2027-01-02"), or one some days later, begins for the viewer. */
export function startOfDay(day: string, daysLater = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toISOString();
}

/** A day, or a range of days, as people read it. */
export const dayRange = (first: string, last = first) =>
  withYear.formatRange(new Date(startOfDay(first)), new Date(startOfDay(last)));

/** A day of the viewer's calendar, in a date field's form. */
export function daysAgo(days: number) {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - days)).toISOString().slice(0, 10);
}
