"""Fuzzy matching against a translation memory."""
