"""The use cases: who may do what, the one write path, reading, and waiting."""
