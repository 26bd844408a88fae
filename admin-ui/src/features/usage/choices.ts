// The usage screen's state, which lives in its URL.
import { oneOf, text } from "@/ui/search";

export function readChoices(search: Record<string, unknown>) {
  const choices = {
    range: oneOf(search.range, ["week", "month", "quarter", "year"] as const),
    project: text(search.project),
    show: oneOf(search.show, ["price"] as const),
    by: oneOf(search.by, ["project", "model", "pass"] as const),
  };
  return choices as Partial<typeof choices>;
}

export type Choices = ReturnType<typeof readChoices>;
