"""Background work: passes, deliveries and upkeep."""
