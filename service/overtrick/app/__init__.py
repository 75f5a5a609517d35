"""The use cases: commands, queries and access, on top of the game repository."""
