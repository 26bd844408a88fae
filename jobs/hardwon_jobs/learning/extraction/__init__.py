"""Extraction: from a boundary's material to entries and proposals."""

from hardwon_jobs.learning.extraction.boundary import STAGE, extract

__all__ = ["STAGE", "extract"]
