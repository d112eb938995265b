"""The initialization of third-party libraries that `fork_server` performs once for all commands.

Nothing here imports the plugin: `--user-dir` does that, as it would for a user.
"""

import importlib
import logging
import warnings

_PRELOADED_MODULES = """fairseq babel.numbers cffi filelock langcodes msgspec numba opencc
    platformdirs pyvi.ViPosTagger pyvi.ViTokenizer rapidfuzz regex sentencepiece sparse_dot_topn
    torch._dynamo""".split()


def preload_libraries():
    for module_name in _PRELOADED_MODULES:
        importlib.import_module(module_name)
    logging.root.handlers.clear()
    # Leaving this block resets the record of issued warnings, so each command issues them again.
    with warnings.catch_warnings(action="ignore"):
        _initialize_hydra()
        _initialize_numba()
        _cache_jieba_dictionary()


def _initialize_hydra():
    """Make Hydra discover its plugins and fill the prediction cache of its override parser."""
    from fairseq import options
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf

    parser = options.get_training_parser()
    convert_namespace_to_omegaconf(options.parse_args_and_arch(parser, [".", "--arch=transformer"]))


def _initialize_numba():
    """Make Numba load its type registries, which it needs even for a cached kernel."""
    import numba

    numba.njit(lambda: 0)()


def _cache_jieba_dictionary():
    """Build the prefix dictionary of jieba's word list, which takes half a second."""
    import jieba

    build_dictionary = jieba.Tokenizer.gen_pfdict
    default_file = jieba.Tokenizer().get_dict_file()
    default_dictionary = build_dictionary(default_file)

    def get_dictionary(file):
        with file:
            return default_dictionary if file.name == default_file.name else build_dictionary(file)

    jieba.Tokenizer.gen_pfdict = staticmethod(get_dictionary)
