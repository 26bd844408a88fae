"""Answers for the scripted model to give to extraction."""

import re


def is_extraction(request):
    return "<excerpts>" in request.prompt


def extractions(model):
    return [request for request in model.requests if is_extraction(request)]


def number_of(request, words):
    """The number of the first excerpt that holds the words."""
    start = request.prompt.index("<excerpts>")
    before = request.prompt[start : request.prompt.index(words, start)]
    return int(re.findall(r"^\[(\d+)\]", before, re.MULTILINE)[-1])


def lesson(title, body, *cites, type="fact", **fields):
    """`cites` are numbers, or words of the excerpts."""
    return {"type": type, "title": title, "description": "Worth knowing.", "body": body, "excerpts": cites, **fields}


def plan(*lessons, **fields):
    def answer(request):
        def numbered(step):
            numbers = [number_of(request, each) if isinstance(each, str) else each for each in step["excerpts"]]
            return step | {"excerpts": numbers}

        return {"lessons": [numbered(step) for step in lessons], **fields}

    return answer
