from argparse import Namespace

from fairseq.dataclass.configs import GenerationConfig

from ldnmt_fairseq.data.directory import ModelDirectory
from ldnmt_fairseq.generation.factory import build_generator
from ldnmt_fairseq.models.loading import load_model
from tests.helpers.paths import FORMAT1_DIRECTORY


def test_build_generator_rewards_terms_with_lexical_architecture():
    directory = ModelDirectory(FORMAT1_DIRECTORY / "systems/best")
    model, config = load_model(directory, "fp32"), GenerationConfig()
    model.prepare_for_inference_(Namespace(generation=config))
    source = directory.source_vocabulary.encode_subwords(directory.source_vocabulary.symbols[4:7])

    def generate_token_ids(terms):
        generator = build_generator([model], config, directory, lambda _: [terms])
        ((best, *_),) = generator.generate_hypotheses([model], [source])
        return set(best.token_ids.tolist())

    # The dictionary is sorted by frequency, so the reward can outweigh this token's cost.
    term_id = min(set(range(directory.target_vocabulary.nspecial, 20)) - generate_token_ids([]))
    assert term_id in generate_token_ids([[term_id]])
