"""The AI feed: a project's AI entries, newest first, and how far each person has read it."""
