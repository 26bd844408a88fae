"""The log. Whatever a library puts in it is masked on the way out."""

import logging

from hardwon.secrets import mask


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return mask(super().format(record))


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for name in ("hardwon", "hardwon_jobs"):
        logging.getLogger(name).setLevel(logging.INFO)
