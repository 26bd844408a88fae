// The ranges of days to choose from, and how a day or a month in one reads.
import { daysAgo } from "@/ui/Time";
import type { Choices } from "./choices";

export const RANGES = { week: "Last 7 days", month: "This month", quarter: "Last 90 days", year: "Last 12 months" };

export function firstDay(range: Choices["range"]) {
  if (range === "week") return daysAgo(6);
  if (range === "quarter") return daysAgo(89);
  if (!range) return daysAgo(29);
  const today = new Date();
  const month = today.getMonth() - (range === "year" ? 11 : 0);
  return new Date(Date.UTC(today.getFullYear(), month, 1)).toISOString().slice(0, 10);
}

/** A day is no instant, so it is read and shown in one and the same zone. */
const format = (day: string, options: Intl.DateTimeFormatOptions) =>
  new Date(day).toLocaleDateString(undefined, { timeZone: "UTC", ...options });

export const shortName = (start: string, monthly: boolean) =>
  format(start, monthly ? { month: "short" } : { day: "numeric", month: "short" });

export const longName = (start: string, monthly: boolean) =>
  format(start, monthly ? { month: "short", year: "numeric" } : { dateStyle: "medium" });
