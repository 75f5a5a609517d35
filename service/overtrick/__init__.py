"""Overtrick, a Spades referee.

The public Python names are those in `__all__` of `overtrick.rules` and `overtrick.client`.
Everything else is internal and may change in any release.
"""
