import pytest

from ldnmt_fairseq.lexicon.cognate_lexicon import CognateLexicon
from ldnmt_fairseq.lexicon.lexicon import Lexicon
from ldnmt_fairseq.lexicon.transliteration import Transliterator
from ldnmt_fairseq.text.languages import get_language

THAI, LAO = get_language("th"), get_language("lo")


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("ได้รับ", "ໄດ້ຮັບ"),  # not its more frequently aligned substring
        ("สามารถ", "ສາມາດ"),  # not its negation, which contains it
        ("ทำ", "ເຮັດ"),  # frequent, mostly unaligned, never transliterated
        ("งานนา", "ວຽກນາ"),  # an unknown compound of known words
        ("ทำนา", "ທຳນາ"),  # a compound whose cognate is in the target corpus
        ("ทำงาน", "ທຳງານ"),  # a compound whose cognate is in the segmenter's dictionary
    ],
)
def test_find_cognate_combines_alignment_counts_and_spelling(word, expected):
    link_counts = {
        "ได้รับ": {"ຮັບ": 12, "ໄດ້ຮັບ": 5},
        "สามารถ": {"ສາມາດ": 30, "ບໍ່ສາມາດ": 12},
        "ทำ": {"ເຮັດ": 20},
        "งาน": {"ວຽກ": 9},
        "นา": {"ນາ": 3},
    }
    lexicon = CognateLexicon(
        Lexicon(link_counts, {"ทำ": 100}), Transliterator(THAI, LAO, ["ທຳນາ"]), 0
    )
    assert lexicon.find_cognate(word).text == expected
