"""What a new Python process has to load."""

import subprocess
import sys


def loaded_by(code):
    """The names of the modules."""
    script = f"import sys; before = set(sys.modules); {code}; print(*set(sys.modules) - before)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
