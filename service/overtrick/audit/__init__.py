"""Referees what was played elsewhere or earlier: hand histories, and bundles of evidence."""
