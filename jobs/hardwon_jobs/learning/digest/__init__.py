"""Condenses a boundary's material into the numbered excerpts that a model reads and cites."""

from hardwon_jobs.learning.digest.corrections import strongest_corrections
from hardwon_jobs.learning.digest.excerpts import Excerpt, Source, add_excerpts, indented
from hardwon_jobs.learning.digest.selection import Digest, digest, in_parts

__all__ = ["Digest", "Excerpt", "Source", "add_excerpts", "digest", "in_parts", "indented", "strongest_corrections"]
