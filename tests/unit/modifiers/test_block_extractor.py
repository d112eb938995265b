from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.modifiers.block_extractor import get_block_grammars
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Word, join_words

GRAMMARS = dict(
    zip(("zh", "vi"), get_block_grammars(get_language("zh"), get_language("vi")), strict=True)
)
TAGGED_WORDS = {
    "zh": "最/d 最高/a 的/uj 地/uv 美丽/ns 女孩/n 红/a 决定/v 已经/d ,/x 更快/nz 比较/d",
    "vi": "cô/N con/Nc gái/N đẹp/A nhất/A hơn/A tốt_nhất/A rất/R đã/R đáng/V yêu/V 2/M lại/R",
}


@given(st.data(), st.sampled_from(["zh", "vi"]))
def test_blocks_are_disjoint_and_match_their_spans(data, language_code):
    tokens = data.draw(st.lists(st.sampled_from(TAGGED_WORDS[language_code].split()), max_size=15))
    words = [
        Word(t.replace("_", " "), language_code == "vi", p)
        for t, p in (t.split("/") for t in tokens)
    ]
    units = [
        unit for block in GRAMMARS[language_code].extract_blocks(words) for unit in block.units
    ]
    boundaries = [boundary for unit in units for boundary in unit.span]
    assert boundaries == sorted(boundaries)
    assert all(join_words(words)[slice(*unit.span)] == unit.text for unit in units)
