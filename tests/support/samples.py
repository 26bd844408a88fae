"""Public sample data that is kept outside the repository. Tests that need it skip when it is absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = Path(os.environ.get("HARDWON_SAMPLES", ROOT.parent / "shared" / "data"))

needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="no sample data: set HARDWON_SAMPLES")
