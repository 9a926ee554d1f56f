"""Phonotome."""
