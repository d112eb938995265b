"""Hypothesis strategies for text that is difficult to normalize and tokenize."""

from hypothesis import strategies as st

LANGUAGE_CODES = ["zh", "vi", "th", "lo", "fr", "en"]
_EDGE_CASES = [
    *"<unk> </s> <s> <cap> <0x41> None ▁ @@ A|B _ Ω ß İ ǅ 😀 👨‍👩‍👧 l' ’".split(),
    *"hoà HOÀ uý qúy Học sinh 們 乾 ， ！ 12.5% 2/9".split(),
    *"กเำา\u0e4d\u0e48\u0e35ຫນມເຳາ\u0ecd\u0ec8\u0eb5\u0ebc",
    *" \t\r\u200b\u200d\ufeff\xa0\u2028\u0301\u0323",
]
UNICODE_TEXTS = st.lists(
    st.sampled_from(_EDGE_CASES) | st.characters(codec="utf-8"), max_size=12
).map("".join)
