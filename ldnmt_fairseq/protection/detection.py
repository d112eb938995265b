"""Detection of addresses, placeholders, escapes, symbols and markup in raw text.

Every pattern runs in linear time: a repetition is possessive or bounded, and one that can fail
late starts only at the beginning of a run or stops at the next opening delimiter.
"""

import html
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from ldnmt_fairseq.protection.spans import SpanKind
from ldnmt_fairseq.text.languages.base import GRAPHEME

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A character of a word that ends at a space or at a script without spaces.
_WORD = rf"[\w--[{_UNSPACED}]]"
_ALNUM = rf"[{_WORD}--_]"
_LABEL = rf"{_ALNUM}[{_WORD}\-]*+"

# A script without spaces continues a URL only where a path segment or a value starts. Directly
# after the host it is more often the rest of the sentence.
_URL_PART = rf"""
    [{_WORD}/=\#%&+~@$\-] | \( [^\s()]*+ \) | \[ \w*+ \] | \{{ \w*+ \}}
  | (?<=[/=\#_:+\-]) (?<!//[^/\s]{{1,253}}/) [{_UNSPACED}] \w*+
  | (?<=/) [{_UNSPACED}] \w*+ (?=[/.?\#]\w|\s|$) (?<=(?:^|\s)[a-z]{{2,9}}://\S{{1,300}})
"""
_URL_TAIL = rf"(?: [.,;:!?'*|]*+ (?:{_URL_PART}) )"
_ADDRESS = rf"""
    (?<![a-zA-Z]) (?i: [a-z]{{2,9}}:// | www\. | mailto: ) {_URL_TAIL}++
  | (?<![{_WORD}.+\-]|{_WORD}') {_ALNUM} (?:'?[{_WORD}.+\-])*+ @ {_LABEL} (?:\.{_LABEL})++
  # Domain and file names. In prose, a missing space precedes a capital: TP.Huế.
  | (?<![{_WORD}\-]|{_WORD}\.) {_LABEL} (?:\.{_LABEL})++ (?<=\.[a-z][a-z\d]{{1,11}})
    (?: (?=/|:\d|\?\w++=) {_URL_TAIL}++ )?
  | (?<![{_WORD}.]) \d{{1,3}} (?:\.\d{{1,3}}){{3}} (?=:\d|/\w) {_URL_TAIL}++
  | (?<!{_WORD}) [A-Z]: (?: \\ [{_WORD}.\-]*{_WORD} )++
  | (?<![{_WORD}/.]) (?:~|\.\.?)? (?: / \.? [a-zA-Z_] (?:\.?[a-zA-Z\d_\-])*+ ){{2,}}+ /?
  | (?<!{_WORD}) (?: [@\#] [a-zA-Z] {_WORD}*+ | [a-zA-Z] [a-zA-Z\d]*+ (?:_++[a-zA-Z\d]++)++ )
"""

_MAX_BRACE_DEPTH = 6
_BRACE_CONTENT = r"(?:[^{}]++|\{" * _MAX_BRACE_DEPTH + r"[^{}]*+" + r"\})*+" * _MAX_BRACE_DEPTH
_PLACEHOLDER = rf"""
    # After a digit and before a letter, as in 50%off, the sign means percent.
    (?! (?<=\d) %[a-zA-Z][a-zA-Z'’] )
    % (?: \d++\$ | \(\w++\) )? [\-+0\#]{{0,3}} (?:\d++|\*)? (?:\.(?:\d++|\*))? (?:hh?|ll?|[Lzjt])?
      [diuoxXeEfFgGcsSpr@]
  | (?<!\d) % (?: [A-Z_]{{2,}}+% | L?\d\d?(?!\d) )
  | \{{\{{ {_BRACE_CONTENT} \}}\}} | \{{% [^{{}}]*+ \}}
  | [$%\#]? \{{ \ *+ [\w.$\[\]\-]*+ \ *+ (?: [:!,|=] {_BRACE_CONTENT} )? \}}
  | \$ [a-zA-Z_] [a-zA-Z\d_]*+ \$?
"""
_LONG_PLACEHOLDER = r"%[A-Z_]{2,}+%"
_TIME = r"(?: \d\d?:\d\d:\d\d (?:[.,:;]\d{1,3})? | \d\d:\d\d[.,]\d{3} )"

_ATTRIBUTE = r"""\s++ [\w:.@\-]++ (?: \s*+=\s*+ (?: "[^"<]*+" | '[^'<]*+' | [^\s"'<>]++ ) )?"""
_TAG_NAME = r"(?: [a-zA-Z][a-zA-Z\d:._\-]*+ | \d\d?+ )"
_XML_TAG = rf"""
    </ (?P<closed>{_TAG_NAME}) \s*+ >
  # Attributes without any value are prose: a<b and c>d.
  | < (?P<opened>{_TAG_NAME}) (?: (?=[^<>=]*+=) (?:{_ATTRIBUTE})++ )? \s*+ (?P<empty>/)? >
  | <!-- [^<>]*+ > | <\? [^<>]*+ >
  | \[/ (?P<closed>[a-z]++) \]
  | \[ (?P<opened>[bius]|url|color|size|quote) (?:=[^\[\]]*+)? \] (?!\()
  | \{{\\ [^{{}}]*+ \}}
"""
_LINK_TARGET = r"""\]\( (?: [^\s()\[\]]++ | \([^\s()]*+\) )++ (?:\ "[^"\[]*+")? \)"""

_PATTERNS = {
    "code": r"""
        `[^`]++` | <(?P<element>code|kbd|ph|bpt|ept|it)\b[^<>]*+> [^<]*+ </(?P=element)>
      | <(?:x|ph)\ [^<>]*+(?<=/)> | <(?=[a-z]{2,9}://|[\w.+\-]++@) [^\s<>]++ >
    """,
    "line_break": r"<(?i:br)\ ?/?> | (?:\\[nrtN])++",
    "tag": _XML_TAG,
    "link_start": rf"!?\[ (?= [^\[\]]*+ {_LINK_TARGET} )",
    "link_end": rf"(?={_LINK_TARGET}) (?<=\[[^\[\]]*+) {_LINK_TARGET}",
    "address": _ADDRESS,
    "placeholder": rf"{_LONG_PLACEHOLDER} | {_PLACEHOLDER}",
    "time_code": rf"(?<![\d:]) {_TIME} (?: \ *+-->\ *+ {_TIME} )? (?!\d)",
    "entity": r"& (?: [a-zA-Z][a-zA-Z\d]{1,30} | \#\d{1,7} | \#[xX]\p{AHex}{1,6} ) ;",
    "escape": r"""\\ (?: u\p{AHex}{4} | U\p{AHex}{8} | x\p{AHex}{2} | [\\"'*_] ) | %%""",
    "emphasis": r"\*++ | _++ | ~~++",
    "unit": r"(?<![a-zA-Z])[A-Z]{1,2}\$ | \p{Sc} | °[CF](?![a-zA-Z]) | [°℃℉№±]",
    "symbol": r"(?: (?=[\p{So}\p{Extended_Pictographic}[\p{Sm}--\p{ASCII}]•]|.\ufe0f?\u20e3)"
    rf" (?![＜＝＞＋｜～‼⁉〰]|(?<![\d\p{{Latin}}])−\d) (?:{GRAPHEME}) )++",
}
_SPAN = regex.compile(
    "|".join(f"(?P<{name}>{pattern}\n)" for name, pattern in _PATTERNS.items()),
    regex.VERBOSE | regex.VERSION1,
)
# Every match of `_SPAN` contains one of these. Most lines have none, and this search is faster.
_TRIGGER = regex.compile(
    r"[%{&\\@#*_\[/•\u20e3\pS\p{Extended_Pictographic}]"
    r"|\.(?:[a-z][a-z\d]|\d++:\d|(?<=(?i:www)\.))|:\d\d[.,:]"
)
_KINDS = {
    "code": SpanKind.NAME,
    "address": SpanKind.NAME,
    "time_code": SpanKind.NUMBER,
    "line_break": SpanKind.SEPARATOR,
    "unit": SpanKind.UNIT,
    "symbol": SpanKind.SYMBOL,
}
_NUMERIC_PLACEHOLDER = regex.compile(
    r"%.*[diufFeEgG]|.*(?i:count|(?<![a-z])(?:n|num|number|total|limit|min|max)(?![a-z])).*"
)
_POSITIONAL_PLACEHOLDER = regex.compile(r"%[^$({]*[a-zA-Z@]|\{(?:[:!].*)?\}")
_EMPHASIS_OPENING = regex.compile(rf"(?V1)(?<![{_ALNUM}])[*_~]++(?=\S)")
_EMPHASIS_CLOSING = regex.compile(rf"(?V1)(?<=\S)[*_~]++(?![{_ALNUM}])")
_MAX_EMPHASIS_LENGTH = 3
# Bounds the recursion of restoration. Tags that are nested more deeply stay unpaired.
_MAX_TAG_DEPTH = 32

LINE_MARKER = regex.compile(
    r"""
    (?: (?: \#{1,6} | >++ | [-*+–—·] | \[[ xX]\] | \(?(?:\d{1,3}|[a-z])\) | (?:\d{1,3}\.)++ ) \s++
      | \d{1,3}[.、．](?=\p{Han}) | （\d{1,3}）
    )++
    """,
    regex.VERBOSE,
)
"""The list, heading and quotation markers that may start a line."""


@dataclass
class DetectedSpan:
    """A span of a raw line.

    Attributes:
        character: For `SpanKind.CHARACTER`, the decoded character.
        partner: For a paired tag, the `start` of the other tag.
    """

    start: int
    end: int
    kind: SpanKind
    character: str = ""
    is_positional: bool = False
    partner: int | None = None


def detect_spans(text: str) -> list[DetectedSpan]:
    """Return the disjoint spans of `text` in order. The paired tags are well nested."""
    if not _TRIGGER.search(text):
        return []
    matches = list(_SPAN.finditer(text))
    partners = dict(_pair_tags(matches))
    partners |= {closing: opening for opening, closing in partners.items()}
    spans = []
    for match in matches:
        # An unpaired * or _ is prose, as in 3 * 4.
        if match.lastgroup != "emphasis" or match.start() in partners:
            spans.append(_classify_match(match))
            spans[-1].partner = partners.get(match.start())
    return spans


def _classify_match(match: regex.Match[str]) -> DetectedSpan:
    group, text, (start, end) = match.lastgroup, match[0], match.span()
    if group == "placeholder":
        kind = SpanKind.NUMBER if _NUMERIC_PLACEHOLDER.fullmatch(text) else SpanKind.NAME
        is_positional = bool(_POSITIONAL_PLACEHOLDER.fullmatch(text))
        return DetectedSpan(start, end, kind, is_positional=is_positional)
    if group not in ("entity", "escape"):
        return DetectedSpan(start, end, _KINDS.get(group or "", SpanKind.TAG))
    if group == "entity":
        character = html.unescape(text)
    else:
        character = text[1] if len(text) == 2 else html.unescape(f"&#x{text[2:]};")
    if character.isspace():
        return DetectedSpan(start, end, SpanKind.SEPARATOR)
    if regex.fullmatch(r"[\pL\pP]", character):
        return DetectedSpan(start, end, SpanKind.CHARACTER, character)
    return DetectedSpan(start, end, SpanKind.SYMBOL if len(character) == 1 else SpanKind.NAME)


def _pair_tags(matches: Sequence[regex.Match[str]]) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each opening tag and its closing tag."""
    stack: list[tuple[str, int]] = []
    depths: defaultdict[str, list[int]] = defaultdict(list)
    pairs = []
    for match in matches:
        opened_name, closed_name = _get_tag_names(match)
        if closed_name and depths[closed_name]:
            # Tags that are still open inside the pair, such as <img>, stay unpaired.
            depth = depths[closed_name][-1]
            pairs.append((stack[depth][1], match.start()))
            while len(stack) > depth:
                depths[stack.pop()[0]].pop()
        elif opened_name:
            depths[opened_name].append(len(stack))
            stack.append((opened_name, match.start()))
    enclosing_ends: list[int] = []
    for opening, closing in sorted(pairs):
        while enclosing_ends and enclosing_ends[-1] < opening:
            enclosing_ends.pop()
        if len(enclosing_ends) < _MAX_TAG_DEPTH:
            enclosing_ends.append(closing)
            yield opening, closing


def _get_tag_names(match: regex.Match[str]) -> tuple[str | None, str | None]:
    """Return the names of the elements that `match` can open and close."""
    match match.lastgroup:
        case "tag" if not match["empty"]:
            opened_name, closed_name = match["opened"], match["closed"]
            return opened_name and opened_name.lower(), closed_name and closed_name.lower()
        case "link_start":
            return "[", None
        case "link_end":
            return None, "["
        case "emphasis" if len(match[0]) <= _MAX_EMPHASIS_LENGTH:
            can_open = _EMPHASIS_OPENING.match(match.string, match.start())
            can_close = _EMPHASIS_CLOSING.match(match.string, match.start())
            return match[0] if can_open else None, match[0] if can_close else None
    return None, None
