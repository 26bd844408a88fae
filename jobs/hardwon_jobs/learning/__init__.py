"""What a pass does: extraction, then consolidation."""
