"""How knowledge reaches the model: search, the briefing and recall."""
