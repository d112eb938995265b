"""POS tags and chunk labels from a treebank in French Treebank annotation, such as Sequoia."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ldnmt_fairseq.chunks.tokenizer import tokenize_line
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.text_io import read_lines

_MAX_TREE_DEPTH = 200
_ESCAPED_BRACKETS = {"-LRB-": "(", "-RRB-": ")"}
# The constituents that a chunk may include. Chunks do not nest, so any other one ends the chunk.
_INCLUDED_CONSTITUENTS = {"NP": ("AP", "AdP"), "AP": ("AdP",), "AdP": ("AdP",), "VN": ("AdP",)}
_CHUNK_CONSTITUENTS = (*_INCLUDED_CONSTITUENTS, "PP")
# For a word whose parent is not in `_CHUNK_CONSTITUENTS`. The first match applies, or else NP.
_CHUNK_KINDS_BY_POS_PREFIX = {
    "CC": "CONJ",
    "CS": "CONJ",
    "ADV": "AdP",
    "ADJ": "AP",
    "V": "VN",
    "PRO": "NP",
    "P": "PP",
}


class LabeledSentence(NamedTuple):
    words: list[str]
    """The tokens, including punctuation."""
    pos_tags: list[str]
    chunk_labels: list[str]
    """BIO labels, such as `B-NP`, `I-NP` and `O`."""


@dataclass
class _Node:
    label: str = ""
    word: str = ""
    children: list[_Node] = field(default_factory=list)


@dataclass
class _Chunk:
    kind: str
    token_count: int = 0


def read_treebank(path: Path, encoding: str = "utf-8") -> list[LabeledSentence]:
    """Read a file of bracketed trees, retokenizing the leaves with `tokenize_line`."""
    sentences = []
    for tree in _parse_trees(path, read_lines(path, encoding)):
        sentences.append(LabeledSentence([], [], []))
        _append_subtree(tree, None, sentences[-1])
    return [sentence for sentence in sentences if sentence.words]


def _parse_trees(path: Path, lines: list[str]) -> Iterator[_Node]:
    stack: list[_Node] = []
    for line_number, line in enumerate(lines, 1):
        for symbol in re.findall(r"[()]|[^()\s]+", line):
            if symbol != "(" and not stack:
                raise InputError(
                    f"{path}, line {line_number}: expected a bracketed tree such as "
                    f"(NP (DET le) (NC chat)), got {symbol!r}"
                )
            if len(stack) > _MAX_TREE_DEPTH:
                raise InputError(
                    f"{path}, line {line_number}: the tree depth exceeds {_MAX_TREE_DEPTH}; "
                    "check for missing closing parentheses"
                )
            if symbol == "(":
                stack.append(_Node())
            elif symbol == ")":
                node = stack.pop()
                if stack:
                    stack[-1].children.append(node)
                else:
                    yield node
            elif stack[-1].label:
                stack[-1].word += " " + _ESCAPED_BRACKETS.get(symbol, symbol).replace("_", " ")
            else:
                stack[-1].label = symbol.partition("-")[0] or symbol  # NP-SUJ becomes NP
    if stack:
        raise InputError(f"{path}, line {len(lines)}: the last tree lacks a closing parenthesis")


def _append_subtree(node: _Node, chunk: _Chunk | None, sentence: LabeledSentence) -> _Chunk | None:
    """Append the leaves of `node` to `sentence`, continuing `chunk`. Return the open chunk."""
    included_labels = _INCLUDED_CONSTITUENTS.get(node.label, ())
    for child in node.children:
        if child.word and child.label == "PONCT":
            chunk = None
            _append_leaf(child, None, sentence)
        elif child.word:
            kind = _infer_chunk_kind(child.label)
            is_in_constituent = node.label in _CHUNK_CONSTITUENTS and kind != "CONJ"
            if chunk is None or not is_in_constituent:
                chunk = _Chunk(node.label if is_in_constituent else kind)
            _append_leaf(child, chunk, sentence)
            chunk = chunk if is_in_constituent or kind == "PP" else None
        elif chunk is not None and chunk.kind == "PP" and not included_labels:
            _append_subtree(child, chunk, sentence)  # a PP extends to the head of its complement
            chunk = None
        elif child.label in included_labels and (chunk or child is node.children[0]):
            chunk = _append_subtree(child, chunk or _Chunk(node.label), sentence)
        else:
            chunk = None
            _append_subtree(child, None, sentence)
    return chunk


def _infer_chunk_kind(pos_tag: str) -> str:
    kinds = _CHUNK_KINDS_BY_POS_PREFIX.items()
    return next((kind for prefix, kind in kinds if pos_tag.startswith(prefix)), "NP")


def _append_leaf(leaf: _Node, chunk: _Chunk | None, sentence: LabeledSentence) -> None:
    for index, token in enumerate(tokenize_line(get_language("fr"), leaf.word)):
        sentence.words.append(token.text)
        sentence.pos_tags.append(leaf.label if index == 0 else "COMPOUND")
        if chunk is None:
            sentence.chunk_labels.append("O")
        else:
            sentence.chunk_labels.append(f"{'I' if chunk.token_count else 'B'}-{chunk.kind}")
            chunk.token_count += 1
