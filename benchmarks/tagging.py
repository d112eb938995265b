"""Time POS tagging of both sides of ALT, compared with calling jieba and pyvi line by line.

Each measurement runs in a new process and includes loading. Use an idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ldnmt_fairseq.utils.text_io import read_lines

_TRAIN_PREFIX = Path(os.environ.get("LDNMT_DATA", "../shared/data")) / "alt/train"


def tag_with_libraries() -> None:
    from jieba import posseg
    from pyvi import ViPosTagger, ViTokenizer

    for line in read_lines(_TRAIN_PREFIX.with_suffix(".zh")):
        posseg.lcut(line)
    for line in read_lines(_TRAIN_PREFIX.with_suffix(".vi")):
        ViPosTagger.postagging(ViTokenizer.tokenize(line))


def tag_with_ldnmt() -> None:
    from ldnmt_fairseq.text.languages import get_language
    from ldnmt_fairseq.text.word_segmentation import segment_lines

    for code in ("zh", "vi"):
        segment_lines(
            get_language(code), read_lines(_TRAIN_PREFIX.with_suffix(f".{code}")), pos=True
        )


def main() -> None:
    functions = {
        "jieba and pyvi": tag_with_libraries,
        "ldnmt, cold cache": tag_with_ldnmt,
        "ldnmt, warm cache": tag_with_ldnmt,
    }
    seconds: list[float] = []
    with tempfile.TemporaryDirectory() as cache_directory:
        for label, function in functions.items():
            name = function.__name__
            command = [sys.executable, "-c", f"from benchmarks.tagging import {name}; {name}()"]
            start = time.perf_counter()
            subprocess.run(command, env=os.environ | {"LDNMT_CACHE": cache_directory}, check=True)
            seconds.append(time.perf_counter() - start)
            print(f"{label}: {seconds[-1]:.1f} s, relative time {seconds[-1] / seconds[0]:.2f}")


if __name__ == "__main__":
    main()
