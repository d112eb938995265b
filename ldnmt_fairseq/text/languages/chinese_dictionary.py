"""jieba's tokenizer and dictionary, loaded on first use."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jieba


@cache
def load_tokenizer() -> jieba.Tokenizer:
    """Build a private tokenizer, which the host program's `jieba.add_word` does not affect."""
    import jieba

    # `initialize` would unmarshal /tmp/jieba.cache, which any user can write. Building the prefix
    # dictionary is no slower than loading that file.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@cache
def load_pos_dictionary() -> dict[str, str]:
    """Return the part of speech of each word in jieba's dictionary."""
    import jieba

    with jieba.Tokenizer().get_dict_file() as file:
        fields = file.read().decode().split()  # word, frequency, tag
    return dict(zip(fields[::3], fields[2::3], strict=True))
