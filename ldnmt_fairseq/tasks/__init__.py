"""The task that fairseq registers. `--user-dir` imports only this and `models`."""

from ldnmt_fairseq import optim
from ldnmt_fairseq.compat.fairseq_patches import (
    allow_checkpoint_types,
    suppress_dependency_warnings,
)
from ldnmt_fairseq.compat.private_apis import is_importing_user_dir
from ldnmt_fairseq.tasks.tagged_translation import TaggedTranslationTask

__all__ = ["TaggedTranslationTask", "optim"]

# fairseq reads a checkpoint before it sets up a task, so this is the last opportunity.
allow_checkpoint_types()
if is_importing_user_dir():
    suppress_dependency_warnings()
