"""What a model's construction needs to know about its data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ldnmt_fairseq.annotators.capabilities import SubwordTable
from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.annotators.prototype import PrototypeAnnotator
from ldnmt_fairseq.data.directory import DatasetDirectory, FairseqDirectory
from ldnmt_fairseq.data.vocabulary import Vocabulary


@dataclass(frozen=True)
class ModelInputs:
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    factor_sizes: Mapping[str, int] = field(default_factory=dict)
    """The vocabulary size of each source factor, in the order of the input's columns."""
    precision: str = "auto"
    lexical_table: SubwordTable | None = None
    """For the lexical prior and the coverage bias: the expected count of each translation."""
    prototype_table: SubwordTable | None = None
    """For soft prototypes. The remaining probability mass belongs to the source subword itself."""

    @classmethod
    def from_directory(cls, directory: FairseqDirectory, precision: str = "auto") -> ModelInputs:
        """Describe the data in `directory`, for a model with the given `--precision`."""
        tables = {}
        if isinstance(directory, DatasetDirectory):
            tables = directory.text_processor.annotators.subword_tables
        return cls(
            directory.source_vocabulary,
            directory.target_vocabulary,
            {name: len(vocabulary) for name, vocabulary in directory.factor_vocabularies.items()},
            precision,
            lexical_table=tables.get(LexicalAnnotator.name),
            prototype_table=tables.get(PrototypeAnnotator.name),
        )
