"""From files' bytes to items: picks the reader for each file, and folds what several files repeat."""

import io
from collections.abc import Iterable
from dataclasses import replace

from hardwon.interchange import agents_md, exported, front_matter, guides, tables
from hardwon.interchange.items import TRIGGERS_LIMIT, Item, Reading, Skipped, Unreadable
from hardwon.interchange.layout import Sort, Source

FILE_LIMIT = 50 * 1024 * 1024


def read_files(files: Iterable[tuple[Source, bytes]]) -> Reading:
    found = Reading()
    for source, data in files:
        try:
            reading = _read(source, data)
        except Unreadable as problem:
            found.skipped.append(Skipped(source.path, str(problem)))
        else:
            found.items += reading.items
            found.skipped += reading.skipped
    return _without_repeats(found)


def decode(data: bytes) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Unreadable("It isn't UTF-8 text. Save it as UTF-8 (in a spreadsheet, “CSV UTF-8”) and import it again.")
    return text


def _read(source: Source, data: bytes) -> Reading:
    sort = source.sort
    if not sort and not source.path.lower().endswith(".txt"):
        raise Unreadable("Not a Markdown, CSV or rule file. Save a document as Markdown, and a spreadsheet as CSV.")
    if len(data) > FILE_LIMIT:
        raise Unreadable(f"It is larger than {FILE_LIMIT // 2**20} MB, the limit for one file. Split it.")
    text = decode(data)
    if not text.strip():
        raise Unreadable("It is empty.")
    if sort is Sort.TABLE:
        return tables.read(source, text)
    if text.startswith(agents_md.BANNER):
        raise Unreadable("Hardwon wrote it from entries that it has. To copy entries, export them to a folder.")
    fields, text = front_matter.split(text)
    if exported.MARKER in fields:
        return Reading([exported.read(source.path, fields, text)])
    return guides.read(source, fields, text)


def _without_repeats(found: Reading) -> Reading:
    """Teams copy one rule into each tool's file. It becomes one item, which applies wherever any copy did."""
    kept: dict[tuple[object, ...], Item] = {}
    for item in found.items:
        content = item.content
        text = (content.title, content.body, item.agent_written, item.name)
        first = kept.setdefault(text, item)
        if first is not item:
            merged = replace(
                first.content,
                upfront=first.content.upfront or content.upfront,
                permanent=first.content.permanent or content.permanent,
                paths=tuple(dict.fromkeys(first.content.paths + content.paths))[:TRIGGERS_LIMIT],
                errors=tuple(dict.fromkeys(first.content.errors + content.errors))[:TRIGGERS_LIMIT],
            )
            kept[text] = replace(first, content=merged)
            reason = f"The same text as in {first.file}, line {first.line}."
            found.skipped.append(Skipped(item.file, reason, item.line, content.title))
    return Reading(list(kept.values()), found.skipped)
