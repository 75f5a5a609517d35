"""The `standard` bot. It decides from a seat's view and the public tricks, and nothing else."""
