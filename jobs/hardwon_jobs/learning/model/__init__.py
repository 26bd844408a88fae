"""The chat model: asked for a plan, and for nothing else."""

from hardwon_jobs.learning.model.client import Model, Spend, estimate_tokens
from hardwon_jobs.learning.model.exchange import ModelConfig, ModelError, TokenCapReached

__all__ = ["Model", "ModelConfig", "ModelError", "Spend", "TokenCapReached", "estimate_tokens"]
