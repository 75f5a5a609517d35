"""The bots. Each decides from a seat's view and the public tricks, and nothing else."""
