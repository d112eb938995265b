"""Reading the Asian Language Treebank (ALT) in NICT's distribution format."""

import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.text_io import decode_lines, read_lines

_SENTENCE_LINE = re.compile(r"SNT\.(\d+)\.(\S+)\s*(.*)", re.DOTALL)
_ARTICLE_LINE = re.compile(r"URL\.(\d+)(?:\s.*)?", re.DOTALL)


class _SentenceId(NamedTuple):
    article: str
    sentence: str


def read_alt(path: Path, src: str, tgt: str) -> list[list[SentencePair]]:
    """Return the train, dev and test pairs, joined on sentence ids.

    A sentence that is missing in one language is omitted from dev and test. In train it has an
    empty side, so that preparation reports it.

    Args:
        path: The archive, or a directory that contains it, zipped or extracted. The split files
            `URL-{train,dev,test}.txt` are in that directory or its parent.
        src: The source language code.
        tgt: The target language code.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or directory; recipes/get_alt.sh downloads ALT")
    sources, targets = _read_sentences(path, src), _read_sentences(path, tgt)
    splits = []
    for split in ("train", "dev", "test"):
        article_ids = _read_article_ids(path, split)
        pairs = [
            SentencePair(sources.get(sentence_id, ""), targets.get(sentence_id, ""))
            for sentence_id in sources | targets
            if sentence_id.article in article_ids
        ]
        if split != "train":
            pairs = [pair for pair in pairs if pair.source and pair.target]
        splits.append(pairs)
    return splits


def _read_article_ids(path: Path, split: str) -> set[str]:
    filename = f"URL-{split}.txt"
    split_path = path / filename if (path / filename).exists() else path.parent / filename
    if not split_path.exists():
        raise InputError(f"{filename} is missing beside {path}; recipes/get_alt.sh downloads it")
    matches = _parse_lines(_ARTICLE_LINE, read_lines(split_path), split_path, "URL.1")
    return {match[1] for match in matches}


def _read_sentences(path: Path, code: str) -> dict[_SentenceId, str]:
    filename = f"data_{code}.txt"
    lines = _read_data_file(path, filename)
    sentences: dict[_SentenceId, str] = {}
    for match in _parse_lines(_SENTENCE_LINE, lines, path / filename, "SNT.1.1"):
        sentence_id = _SentenceId(match[1], match[2])
        # For a duplicate id, the first non-empty text is used.
        sentences[sentence_id] = sentences.get(sentence_id) or match[3]
    return sentences


def _read_data_file(path: Path, filename: str) -> list[str]:
    if extracted_paths := [*path.glob(filename), *sorted(path.glob(f"*/{filename}"))]:
        return read_lines(extracted_paths[0])
    for archive_path in [path] if path.is_file() else sorted(path.glob("ALT*.zip")):
        try:
            with zipfile.ZipFile(archive_path) as archive:
                for member in archive.namelist():
                    if Path(member).name == filename:
                        return list(decode_lines(archive.open(member), f"{archive_path}/{member}"))
        except zipfile.BadZipFile as error:
            raise InputError(f"{archive_path}: {error}; download it again") from None
    raise InputError(f"{path} contains no {filename}; check --src and --tgt")


def _parse_lines(
    pattern: re.Pattern[str], lines: list[str], path: Path, example_id: str
) -> list[re.Match[str]]:
    matches = []
    for line_number, line in enumerate(lines, 1):
        if match := pattern.fullmatch(line.strip()):
            matches.append(match)
        elif line.strip():
            raise InputError(f"{path}, line {line_number}: expected an id such as {example_id}")
    return matches
