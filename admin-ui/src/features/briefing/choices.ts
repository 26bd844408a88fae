// The clients that a briefing must fit, and the screen's state in its URL.
import { oneOf, text } from "@/ui/search";

/** `size` is the characters of briefing that each is given. */
export const CLIENTS = {
  hook: { name: "Claude Code and Codex", size: 9_900, why: "Their hooks cut the text at about 10,000 characters." },
  mcp: {
    name: "Other MCP clients",
    size: 1_750,
    why: "Instructions are cut at 2,048 characters, of which about 300 explain the tools.",
  },
  api: { name: "The API", size: 40_000, why: "Its default size; a caller can ask for another." },
};

export function readChoices(search: Record<string, unknown>) {
  const choices = {
    client: oneOf(search.client, ["mcp", "api"] as const),
    task: text(search.task),
    /** Keys, separated by commas. */
    spaces: text(search.spaces),
  };
  return choices as Partial<typeof choices>;
}
