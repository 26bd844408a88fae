// The entry list's state, which lives in its URL.
import { day, oneOf, text } from "@/ui/search";

export function readFilters(search: Record<string, unknown>) {
  const filters = {
    q: text(search.q),
    author: oneOf(search.author, ["PERSON", "AI"] as const),
    stage: text(search.stage),
    type: oneOf(search.type, ["RULE", "FACT", "PITFALL"] as const),
    scope: oneOf(search.scope, ["ORGANISATION", "SPACE", "PROJECT", "TASK"] as const),
    flag: oneOf(search.flag, ["needsReview", "upfront", "permanent"] as const),
    state: oneOf(search.state, ["ARCHIVED"] as const),
    since: day(search.since),
    /** The entry shown beside the list. */
    open: text(search.open),
  };
  return filters as Partial<typeof filters>;
}

export type Filters = ReturnType<typeof readFilters>;
