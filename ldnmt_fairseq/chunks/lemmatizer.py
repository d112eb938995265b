"""Lemmatization with simplemma."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

from ldnmt_fairseq.utils.cache import get_cache_directory


@lru_cache(maxsize=1 << 17)
def lemmatize_word(language_code: str, form: str) -> str:
    """Return the lowercased lemma of `form` in the language `language_code`."""
    return load_lemmatizer(language_code)(form).lower()


@cache
def load_lemmatizer(language_code: str) -> Callable[[str], str]:
    """Return a lemmatizer for the language `language_code`, or the identity if simplemma has none.

    Decompressing a dictionary would dominate the time for a small input, so it is cached as a trie.
    """
    import simplemma
    from simplemma.strategies import DefaultStrategy, TrieDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language_code not in SUPPORTED_LANGUAGES:
        return str
    cache_directory = get_cache_directory() / f"lemmas-{simplemma.__version__}"
    dictionary_factory = TrieDictionaryFactory(disk_cache_dir=str(cache_directory))
    dictionary_factory.get_dictionary(language_code)
    strategy = DefaultStrategy(dictionary_factory=dictionary_factory)
    return partial(
        simplemma.Lemmatizer(lemmatization_strategy=strategy).lemmatize, lang=language_code
    )
