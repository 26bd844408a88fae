"""Measures how well a model learns: labelled cases go through real passes, and what arrives is scored."""
