"""Claude Code's session files, and the stream that `claude -p --output-format stream-json` prints."""

import re
from collections.abc import Iterator

from hardwon.core.kinds import Speaker
from hardwon.work.transcripts.messages import Messages
from hardwon.work.transcripts.reader import text_of, tool_turn
from hardwon.work.transcripts.records import Record
from hardwon.work.transcripts.turns import Turn

_INJECTED = re.compile(
    r"<(system-reminder|local-command-\w+|command-(?:name|message)|ide_\w+|bash-\w+|task-notification|teammate-message"
    r"|[\w-]+-hook)\b[^>]{0,300}>.*?(?:</\1>|\Z)|</?command-args>",
    re.DOTALL,
)
_NOTICES = ("[Request interrupted", "Operation stopped by hook:", "Caveat: The messages below", "Stop hook feedback:")
_REJECTED = ("The user doesn't want to proceed with this tool use", "Permission for this tool use was denied")
_REASON = re.compile(r"the user said:|reason for the rejection:")


def typed_by_person(text: str) -> str:
    """What is left of a user message without what the client put there."""
    text = _INJECTED.sub("", text).strip()
    return "" if text.startswith(_NOTICES) else text


def rejection(call: str, output: str) -> Turn | None:
    """A person who turns a tool call down says why inside its result."""
    if not output.startswith(_REJECTED):
        return None
    reason = _REASON.split(output, maxsplit=1)[1:]
    if reason:
        return Turn(Speaker.PERSON, typed_by_person(reason[0]), call, failed=True)
    return Turn(Speaker.TOOL, "The person turned this call down.", call, failed=True)


class ClaudeCode(Messages):
    format = "claude-code"

    def __init__(self) -> None:
        super().__init__()
        self.queued: set[str] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)

    def read(self, record: Record) -> Iterator[Turn]:
        self.session = self.session or record.get("sessionId") or record.get("session_id")
        kind = record["type"]
        if any(map(record.get, ("isMeta", "isSynthetic", "isCompactSummary", "isApiErrorMessage"))):
            return
        if kind in ("user", "assistant"):
            # A subagent's user is the main agent.
            by_agent = kind == "assistant" or record.get("isSidechain") or record.get("parent_tool_use_id")
            yield from self.blocks(Speaker.AGENT if by_agent else Speaker.PERSON, record["message"]["content"])
        elif kind == "queue-operation" and record["operation"] == "enqueue":
            yield from self.typed_meanwhile(text_of(record["content"]))
        elif kind == "attachment" and record["attachment"]["type"] == "queued_command":
            yield from self.typed_meanwhile(text_of(record["attachment"]["prompt"]))

    def typed_meanwhile(self, text: str) -> Iterator[Turn]:
        """What a person types while the agent works is recorded up to three times, and not always as a message."""
        yield from self.speech(Speaker.PERSON, text)
        self.queued.add(typed_by_person(text))

    def speech(self, speaker: Speaker, text: str) -> Iterator[Turn]:
        if speaker is Speaker.PERSON:
            text = typed_by_person(text)
        if speaker is not Speaker.PERSON or text not in self.queued:
            yield Turn(speaker, text)

    def tool_use(self, block: Record) -> Iterator[Turn]:
        if block["name"] == "ExitPlanMode":
            self.calls[block.get("id")] = block["name"]
            yield Turn(Speaker.AGENT, text_of(block["input"].get("plan")))
        else:
            yield from super().tool_use(block)

    def tool_result(self, block: Record) -> Turn:
        call, output = self.calls.pop(block.get("tool_use_id"), ""), text_of(block.get("content"))
        if block.get("is_error"):
            return rejection(call, output) or tool_turn(call, output, failed=True)
        if call.startswith("AskUserQuestion"):
            return Turn(Speaker.PERSON, output)
        return tool_turn(call, output)
