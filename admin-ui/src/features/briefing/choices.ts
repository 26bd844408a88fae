// The clients that a briefing must fit, and the screen's state in its URL.
import { oneOf, text } from "@/ui/search";

export const CLIENTS = {
  hook: {
    name: "Claude Code and Codex",
    why: "They cut a hook's text. Codex counts bytes, so outside ASCII it gets less.",
  },
  mcp: { name: "Other MCP clients", why: "They cut a server's instructions, which also explain the tools." },
  api: { name: "The API", why: "Its default size; a caller can ask for another." },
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
