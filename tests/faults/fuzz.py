"""Fuzzes one parser: python -m tests.faults.fuzz TARGET CORPUS_FOLDER [libFuzzer's options]."""

import sys
from pathlib import Path

import atheris

from tests.faults.parsers import TARGETS


def main(name, corpus, *options):
    target, seeds = TARGETS[name]
    Path(corpus).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (Path(corpus) / f"seed-{number}").write_bytes(seed)
    with atheris.instrument_imports(include=["hardwon"], enable_loader_override=False):
        for seed in seeds:
            target(seed)
    atheris.Setup([name, corpus, *options], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
