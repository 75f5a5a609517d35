"""Deal sets: their standings and their signatures. The service and the verifier share this."""
