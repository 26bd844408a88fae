"""Public sample data that is kept outside the repository. Tests that need it skip when it is absent."""

import json
import os
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = Path(os.environ.get("HARDWON_SAMPLES", ROOT / "samples"))

needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="no sample data: set HARDWON_SAMPLES")


def labelled_sessions():
    """Each transcript's labels, by its path under transcripts/."""
    return json.loads((SAMPLES / "transcripts" / "labels.json").read_text())["sessions"]


def unpack_rule_files(folder):
    with tarfile.open(SAMPLES / "rule-files.tar.gz") as archive:
        archive.extractall(folder, filter="data")
