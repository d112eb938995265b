import zipfile

import pytest

from ldnmt_fairseq import InputError
from ldnmt_fairseq.corpus.alt import read_alt
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from tests.helpers.alt import write_alt_corpus


def test_read_alt_joins_on_ids_from_archive_or_directory(tmp_path):
    alt_directory = write_alt_corpus(tmp_path)
    train = [
        SentencePair("一", "một"),
        SentencePair("三", "ba"),
        SentencePair("", "bốn"),
        SentencePair("", "hai"),
    ]
    expected = [train, [SentencePair("五", "năm")], [SentencePair("六", "sáu")]]
    (archive,) = alt_directory.glob("*.zip")
    assert read_alt(alt_directory, "zh", "vi") == read_alt(archive, "zh", "vi") == expected
    with zipfile.ZipFile(archive) as zip_file:
        zip_file.extractall(alt_directory)
    archive.unlink()
    assert read_alt(alt_directory, "zh", "vi") == expected
    with pytest.raises(InputError, match=r"no data_th\.txt"):
        read_alt(alt_directory, "th", "vi")
