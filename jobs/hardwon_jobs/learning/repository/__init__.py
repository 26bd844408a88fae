"""The project's repository: a bare mirror, and read-only access to one commit of it."""

from hardwon_jobs.learning.repository.git import RepositoryError
from hardwon_jobs.learning.repository.mirror import Origin, fetch_head, head_of, peek_at
from hardwon_jobs.learning.repository.snapshot import Snapshot

__all__ = ["Origin", "RepositoryError", "Snapshot", "fetch_head", "head_of", "peek_at"]
