"""Training pairs from monolingual target text."""

from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.translator import Translator


@dataclass(frozen=True)
class BackTranslation:
    model_path: Path
    """A model directory for the opposite direction."""
    lines: list[str]

    def generate_pairs(self) -> list[SentencePair]:
        lines = [line for line in self.lines if line.strip()]
        with tqdm(total=len(lines), desc="back-translating", unit=" lines", disable=None) as bar:
            sources = Translator(self.model_path).translate(lines, progress=bar.update)
        return list(map(SentencePair, sources, lines, strict=True))
