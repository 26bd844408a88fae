"""Lists of role and content messages, as the chat APIs take them and as SWE-agent and its relatives save them."""

import re
from collections.abc import Iterator
from typing import Any

from hardwon.core.kinds import Speaker
from hardwon.work.transcripts.reader import Reader, describe_call, text_of, tool_turn
from hardwon.work.transcripts.records import Record
from hardwon.work.transcripts.turns import Turn

SPEAKERS = {
    **dict.fromkeys(("user", "human", "person"), Speaker.PERSON),
    **dict.fromkeys(("assistant", "agent", "ai", "model", "claude", "codex", "gemini"), Speaker.AGENT),
    **dict.fromkeys(("tool", "function"), Speaker.TOOL),
}
_FENCED = re.compile(r"```\w*\n(.*?)```", re.DOTALL)


class Messages(Reader):
    format = "messages"

    def __init__(self) -> None:
        super().__init__()
        self.last_said = ""
        self.fences_commands = False

    @staticmethod
    def recognises(record: Record) -> bool:
        return "role" in record and bool(record.keys() & {"content", "text", "parts", "message"})

    def read(self, record: Record) -> Iterator[Turn]:
        self.session = self.session or record.get("session_id")
        speaker = SPEAKERS.get(record["role"].lower())
        content = record.get("content") or record.get("text") or record.get("parts") or record.get("message")
        if speaker is Speaker.TOOL:
            self.calls.setdefault(record.get("tool_call_id"), record.get("name") or "")
            yield self.result(record.get("tool_call_id"), content, bool(record.get("is_error")))
        elif speaker:
            yield from self.blocks(speaker, content)
        for call in record.get("tool_calls") or ():
            self.calls[call.get("id")] = describe_call(call["function"]["name"], call["function"].get("arguments"))

    def blocks(self, speaker: Speaker, content: Any) -> Iterator[Turn]:
        for block in content if isinstance(content, list) else [content]:
            kind = block.get("type") if isinstance(block, dict) else None
            if kind == "tool_use":
                yield from self.tool_use(block)
            elif kind == "tool_result":
                yield self.tool_result(block)
            elif text := text_of(block):
                yield from self.speech(speaker, text)

    def tool_use(self, block: Record) -> Iterator[Turn]:
        self.calls[block.get("id")] = describe_call(block["name"], block.get("input"))
        return iter(())

    def tool_result(self, block: Record) -> Turn:
        return self.result(block.get("tool_use_id"), block.get("content"), bool(block.get("is_error")))

    def speech(self, speaker: Speaker, text: str) -> Iterator[Turn]:
        # Agents without tool calls fence a command in their text, and get its output back in the user's role.
        self.fences_commands |= speaker is Speaker.PERSON and text.startswith("<returncode>")
        if speaker is Speaker.PERSON and self.fences_commands:
            commands = _FENCED.findall(self.last_said)
            yield tool_turn(f"$ {commands[-1]}" if commands else "", text)
        else:
            self.last_said = text
            yield Turn(speaker, text)


class SweAgent(Reader):
    """Reads `history`. No person takes part: the task is an issue, and later user messages are command output."""

    format = "swe-agent"

    @staticmethod
    def recognises(record: Record) -> bool:
        return "role" in record and record.get("agent") in ("main", "primary")

    def read(self, record: Record) -> Iterator[Turn]:
        if record.get("is_demo") or record["role"] == "system":
            return
        if record["role"] == "assistant":
            self.calls[None] = f"$ {record.get('action') or ''}"
            yield Turn(Speaker.AGENT, text_of(record.get("thought") or record["content"]))
        elif self.calls:
            yield self.result(None, record["content"])
        else:
            yield Turn(Speaker.OUTSIDER, text_of(record["content"]))
