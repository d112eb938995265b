"""Utilities shared by the test tiers."""
