"""A miniature Asian Language Treebank in the layout of the official distribution."""

import zipfile

from tests.helpers.text import write_lines


def write_alt_corpus(directory):
    for split, article in (("train", 1), ("dev", 2), ("test", 3)):
        write_lines(
            directory / f"URL-{split}.txt", [f"URL.{article}\thttps://example.org/{article}"]
        )
    with zipfile.ZipFile(directory / "ALT-Parallel-Corpus-20191206.zip", "w") as archive:
        archive.writestr(
            "ALT-Parallel-Corpus-20191206/data_zh.txt",
            "\ufeffSNT.1.1\t一\nSNT.1.3-1\t三\nSNT.1.4\nSNT.1.1\t壹\nSNT.2.1\t五\nSNT.3.1\t六\n",
        )
        archive.writestr(
            "ALT-Parallel-Corpus-20191206/data_vi.txt",
            "SNT.1.2\thai\nSNT.1.3-1\tba\nSNT.1.1\tmột\nSNT.1.4\tbốn\nSNT.3.1\tsáu\nSNT.2.1\tnăm\n",
        )
    return directory
