"""System files."""

import pytest

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.fingerprint import compute_fingerprint
from ldnmt_fairseq.pipeline.preparation_config import PreparationConfig, create_annotators
from ldnmt_fairseq.pipeline.system_config import load_system


def create_config(path, content):
    path.write_text(content)
    return PreparationConfig("zh", "vi", load_system(str(path)), "tuned")


def test_fingerprint_depends_on_system_content_but_not_path(tmp_path):
    files = {"a": "extends: best", "b": "extends: best # comment", "c": "extends: template"}
    first, second, third = (
        compute_fingerprint(create_config(tmp_path / f"{name}.yaml", content), {})
        for name, content in files.items()
    )
    assert first == second != third


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("anotators: [plain]", "Did you mean 'annotators'"),
        ("annotators: plain", "Expected `array"),
        ("annotators: [", "system.yaml: "),
        ("annotators: [plain, plain]", "must be distinct"),
        ("annotators: [unknown]", "'unknown' is not registered"),
        ("task: {method: plain}", "use annotators"),
        ("model: {dropuot: 0.1}", "Did you mean '--dropout'"),
        ("model: {post_nrom: false}", "unknown option model.post_nrom"),
        ("model: {dropout: high}", "invalid float value"),
        ("{extends: best, annotators: [plain], augmentations: []}", "requires the annotator"),
        ("{extends: best, annotators: [lexical, template]}", "no encoder for the auxiliary"),
    ],
)
def test_invalid_system_file_is_rejected_in_one_line(tmp_path, content, reason):
    with pytest.raises(InputError, match=reason) as error:
        create_annotators(create_config(tmp_path / "system.yaml", content))
    assert "\n" not in str(error.value)
