"""`hardwon hook`: answers the hook events of Claude Code and Codex. An agent waits for it, so it imports little."""
