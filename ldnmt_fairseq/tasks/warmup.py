"""Detecting a training that ends before its learning-rate warmup does."""

import logging
import math

from ldnmt_fairseq.compat.private_apis import get_run_option

logger = logging.getLogger(__name__)


def warn_of_unfinished_warmup(task_config: object, batches_per_epoch: int) -> None:
    """Log a warning if `--max-update` or `--max-epoch` ends before `--warmup-updates`."""
    warmup_updates = get_run_option(task_config, "lr_scheduler.warmup_updates")
    if not warmup_updates:
        return
    optimization = get_run_option(task_config, "optimization")
    updates_per_epoch = math.ceil(batches_per_epoch / optimization.update_freq[0])
    update_count = min(
        optimization.max_update or math.inf, optimization.max_epoch * updates_per_epoch or math.inf
    )
    if update_count < warmup_updates:
        logger.warning(
            "this run ends after %d updates, inside its warm-up of %d, so it never reaches "
            "its learning rate; lower --warmup-updates or train longer",
            update_count,
            warmup_updates,
        )
