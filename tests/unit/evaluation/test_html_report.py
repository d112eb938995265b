import re

from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.evaluation.annotated_spans import annotate_with_gates, annotate_with_hints
from ldnmt_fairseq.evaluation.gates import TokenGates
from ldnmt_fairseq.evaluation.html_report import EvaluationSet, SystemOutput, render_report
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.subword_tokenizer import join_subwords
from tests.helpers.html import MARKUP, ParsedPage


def test_render_report_escapes_and_positions_annotations():
    test_set = EvaluationSet(get_language("lo"), ["ນ້ຳ"], get_language("zh"), [f"新書 {MARKUP}"])
    hints = [
        SourceAnnotation(["新", "书"], ["sách", MARKUP]),
        SourceAnnotation(["a"], [MARKUP], closeness=0.5),
    ]
    gates = TokenGates(["ນ", "້ຳ", "<0xCE>", "<0xA9>"], [1.0, 0.5, 0.2, 0.4])
    html = render_report(
        test_set, [SystemOutput(MARKUP, ["ນ້ຳΩ"], False, [hints], [gates])], lowercase=False
    )
    page = ParsedPage(html)
    page.assert_self_contained()
    assert page.text.count(MARKUP) == 7
    assert re.search(r"<mark>新书</mark><rt[^>]*>sách &lt;script", html)
    assert re.findall(r'title="gate (.*?)">(.*?)<', html) == [("0.75", "ນ້ຳ"), ("0.30", "Ω")]
    assert "fuzzy match score 0.50" in page.text


@given(st.lists(st.sampled_from(["<cap>", "▁", "▁a", "b", "ນ", "້", "<0xCE>", "<0xA9>"])))
def test_annotate_with_gates_preserves_text(tokens):
    spans = annotate_with_gates(tokens, [1.0] * len(tokens))
    assert "".join(span.text for span in spans) == join_subwords(tokens)


@given(st.text("ab (", max_size=12), st.lists(st.text("ab(", min_size=1, max_size=2), max_size=4))
def test_annotate_with_hints_preserves_text(source, words):
    spans = annotate_with_hints(source, [SourceAnnotation([word], ["x"]) for word in words])
    assert "".join(span.text for span in spans) == source
