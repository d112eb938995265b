"""The time and the files that the segmenters use."""

import marshal
import tempfile
import time

import pytest

from ldnmt_fairseq.text.languages import chinese_dictionary, get_language


def test_chinese_segmenter_ignores_shared_cache_file(tmp_path, monkeypatch):
    cache_path = tmp_path / "jieba.cache"
    cache_path.write_bytes(marshal.dumps(({"我": 0, "我买": 0, "我买水": 9}, 9)))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    chinese_dictionary.load_tokenizer.cache_clear()
    assert [word.text for word in get_language("zh").segment("我买水果")] == ["我", "买", "水果"]
    assert list(tmp_path.iterdir()) == [cache_path]


def test_chinese_segmenter_handles_long_run_in_linear_time():
    text = "龘" * 100_000
    start_time = time.process_time()
    words = get_language("zh").segment(text)
    assert time.process_time() - start_time < 10  # Linear: under 2 s. Quadratic: 40 s.
    assert "".join(word.text for word in words) == text


@pytest.mark.parametrize(("code", "unit"), [("th", "ำ"), ("lo", "ຳ")])
def test_normalize_handles_repeated_vowel_in_linear_time(code, unit):
    start_time = time.process_time()
    assert get_language(code).normalize(unit * 100_000) == unit * 100_000
    assert time.process_time() - start_time < 5  # Quadratic: over a minute.


@pytest.mark.parametrize("code", ["fr", "en"])
def test_segment_handles_repeated_flag_in_linear_time(code):
    start_time = time.process_time()
    words = get_language(code).segment("🇻🇳" * 50_000)
    assert time.process_time() - start_time < 5  # Quadratic: 30 s.
    assert [word.text for word in words] == ["🇻🇳"] * 50_000
