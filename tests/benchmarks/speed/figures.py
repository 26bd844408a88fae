"""Keeps each figure, prints it as it comes, and lays them all out as Markdown."""

import json
import signal
import traceback
from contextlib import contextmanager


def shown(value, unit):
    if unit == "ms" and value >= 1000:
        value, unit = value / 1000, "s"
    digits = 0 if value >= 100 or isinstance(value, int) else 1 if value >= 1 else 2
    return f"{value:,.{digits}f} {unit}".strip()


def table(head, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def _give_up(*_):
    raise TimeoutError("no figure has come for too long")


class Figures:
    """A figure belongs to a part, a measure, a system (a database or a peer) and a size."""

    def __init__(self, record=None):
        self.failures, self._all, self._record = [], {}, record
        for line in record.read_text().splitlines() if record and record.exists() else ():
            *key, value, unit = json.loads(line)
            self._all[tuple(key)] = value, unit

    def value(self, *key):
        return self._all[key][0]

    @contextmanager
    def taking(self, part, system="", size=0, patience=300):
        """Yields `note(measure, value, unit)`. A failure, or `patience` seconds without a figure, ends the block."""
        where = " ".join(filter(None, [part, system, size and f"{size:,}"]))

        def note(measure, value, unit="ms"):
            signal.alarm(patience)
            self._all[part, measure, system, size] = value, unit
            print(f"{where}: {measure}: {shown(value, unit)}", flush=True)
            if self._record:
                with self._record.open("a") as file:
                    print(json.dumps([part, measure, system, size, value, unit]), file=file)

        signal.signal(signal.SIGALRM, _give_up)
        outer = signal.alarm(patience)
        try:
            yield note
        except Exception:
            traceback.print_exc()
            self.failures.append(where)
        finally:
            signal.alarm(outer)

    def tables(self):
        for part in dict.fromkeys(key[0] for key in self._all):
            cells = {key[1:]: shown(*each) for key, each in self._all.items() if key[0] == part}
            systems = list(dict.fromkeys(key[1] for key in cells))
            columns = sorted({key[1:] for key in cells}, key=lambda each: (systems.index(each[0]), each[1]))
            head = [part, *(f"{system} {size:,}" if size else system or "Result" for system, size in columns)]
            measures = dict.fromkeys(key[0] for key in cells)
            yield table(head, [[name, *(cells.get((name, *each), "") for each in columns)] for name in measures])
