"""Codex's rollout files, and the stream that `codex exec --json` prints."""

import re
from collections.abc import Iterator

from hardwon.core.kinds import Speaker
from hardwon.work.transcripts.reader import Reader, describe_call, text_of, tool_turn
from hardwon.work.transcripts.records import Record, parse_object
from hardwon.work.transcripts.turns import Turn

_INJECTED = re.compile(r"\s*(?:<\w[\w -]*>|# AGENTS\.md instructions|Warning: )")
_PREAMBLE = re.compile(r"(?:Command|Chunk ID|Exit code|Wall time):.*?\nOutput:\n?", re.DOTALL)
_STATUS = re.compile(r"(?m)^(?:(?:Process exited with code|Exit code:) (-?\d+)|Process running with session ID (\d+))")


def command_result(call: str, output: str) -> Turn:
    """Codex puts a few lines of bookkeeping before a command's output, with the exit code among them."""
    if not (preamble := _PREAMBLE.match(output)):
        return tool_turn(call, output, output.startswith(("apply_patch verification failed", "exec_command failed")))
    status = _STATUS.search(preamble[0])
    return tool_turn(call, output[preamble.end() :], bool(status and status[1] not in (None, "0")))


class Codex(Reader):
    format = "codex"

    def __init__(self) -> None:
        super().__init__()
        self.running: dict[str, str] = {}
        self.has_user_events = False
        self.unconfirmed: list[Turn] = []

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record

    def read(self, record: Record) -> Iterator[Turn]:
        payload = record["payload"]
        if record["type"] == "session_meta":
            self.session = self.session or payload["id"]
        elif record["type"] == "response_item":
            yield from self.item(payload)
        elif payload["type"] == "user_message":
            self.has_user_events, self.unconfirmed = True, []
            yield Turn(Speaker.PERSON, text_of(payload["message"]))
        elif payload["type"] == "agent_message":
            yield from self.release()
            yield Turn(Speaker.AGENT, text_of(payload["message"]))

    def release(self) -> list[Turn]:
        turns, self.unconfirmed = self.unconfirmed, []
        return turns

    def item(self, item: Record) -> Iterator[Turn]:
        if item.get("role") == "user":
            # The client's own context takes this role too, so it counts only in a file without user events.
            texts = [text for text in map(text_of, item["content"]) if not _INJECTED.match(text)]
            self.unconfirmed += [] if self.has_user_events else [Turn(Speaker.PERSON, "\n".join(texts))]
        elif item.get("role") == "assistant":
            yield from self.release()
            yield Turn(Speaker.AGENT, text_of(item["content"]))
        elif item["type"] in ("function_call", "custom_tool_call"):
            yield from self.release()
            self.calls[item["call_id"]] = self.call(item["name"], item.get("arguments") or item.get("input") or "")
        elif item["type"].endswith("_call_output"):
            yield self.output(self.calls.pop(item["call_id"], ""), text_of(item["output"]))

    def call(self, name: str, arguments: str) -> str:
        if name == "write_stdin" and (polled := parse_object(arguments)):
            return self.running.get(str(polled.get("session_id")), name)
        return describe_call(name, arguments)

    def output(self, call: str, output: str) -> Turn:
        if call.startswith("request_user_input") and output.startswith('{"answers"'):
            return Turn(Speaker.PERSON, output)
        if output.startswith('{"output"') and (wrapped := parse_object(output)):
            return tool_turn(call, wrapped["output"], bool(wrapped.get("metadata", {}).get("exit_code")))
        if (status := _STATUS.search(output, 0, len(call) + 400)) and status[2]:
            self.running[status[2]] = call
        return command_result(call, output)


class CodexStream(Reader):
    format = "codex"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("thread.started", "item.completed")

    def read(self, record: Record) -> Iterator[Turn]:
        self.session = self.session or record.get("thread_id")
        if record["type"] != "item.completed":
            return
        item = record["item"]
        failed = item.get("status") in ("failed", "declined") or bool(item.get("exit_code"))
        match item["type"]:
            case "agent_message":
                yield Turn(Speaker.AGENT, text_of(item["text"]))
            case "command_execution":
                yield tool_turn(f"$ {item['command']}", text_of(item.get("aggregated_output")), failed)
            case "mcp_tool_call":
                yield tool_turn(describe_call(item["tool"], item.get("arguments")), text_of(item.get("result")), failed)
            case "file_change":
                yield tool_turn(describe_call("apply_patch", {"changes": item["changes"]}), "", failed)
