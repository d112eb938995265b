"""Modifier blocks in Chinese and Vietnamese (Yu et al. 2022). This package imports no torch.

A block is a head word with its adjectival or adverbial modifiers. A Chinese and a Vietnamese block
are symmetric if they have the same roles in reverse order.
"""
