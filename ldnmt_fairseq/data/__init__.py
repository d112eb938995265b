"""Dataset and model directories, source encoding, datasets and batching."""
