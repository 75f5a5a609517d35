"""Deals the unseen cards many times, and plays each choice out.

Only `position` is light to import.
"""
