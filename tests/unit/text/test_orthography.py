import pytest

from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.orthography import apply_conventions, fit_conventions


@pytest.mark.parametrize(
    ("language_code", "raw"),
    [
        ("zh", "他说：“有1,000人（9:30）来了！”"),
        ("zh", "我們學習機器翻譯，好！"),
        ("zh", "他说:有人来了,好!"),
        ("vi", "Hoà bình và sức khoẻ là quý"),
        ("vi", "Hòa bình và sức khỏe là quý"),
        ("fr", "«\xa0L’eau\xa0!\xa0»"),
        ("fr", "L'eau\u202f?"),
    ],
)
def test_apply_conventions_restores_training_orthography(language_code, raw):
    language = get_language(language_code)
    conventions = fit_conventions(language, [raw])
    assert apply_conventions(language, conventions, language.normalize(raw)) == raw
