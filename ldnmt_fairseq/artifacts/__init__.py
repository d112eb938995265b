"""The files of a run: directory layout, manifest, records and checkpoints."""
