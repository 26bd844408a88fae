"""Extraction: from a boundary's material to entries and proposals."""

from hardwon_jobs.learning.extraction.boundary import extract

__all__ = ["extract"]
