"""Workarounds for specific versions of fairseq, torch, sacrebleu and glibc.

Importing these modules has no side effect: every patch is applied by an explicit call.
"""
