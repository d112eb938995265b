from ldnmt_fairseq.chunks.lemmatizer import load_lemmatizer


def test_load_lemmatizer_agrees_for_new_cached_and_truncated_index(monkeypatch, tmp_path):
    monkeypatch.setenv("LDNMT_CACHE", str(tmp_path))
    lemmas = {"achètent": "acheter", "chevaux": "cheval", "xyzzy": "xyzzy"}

    def lemmatize_words():
        return list(map(load_lemmatizer.__wrapped__("fr"), lemmas))

    assert lemmatize_words() == lemmatize_words() == list(lemmas.values())
    (index_path,) = tmp_path.glob("*/*")
    index_path.write_bytes(index_path.read_bytes()[:9999])
    assert lemmatize_words() == list(lemmas.values())
