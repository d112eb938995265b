"""Random lines with protected spans and tags, and an independent check of their translations."""

from time import process_time
from timeit import timeit
from xml.etree import ElementTree

# None is a substring of another, so that `str.count` counts each.
PROTECTED_TEXTS = (
    *r"%s %d %1$s %(name)s %.2f {user_name} {{count}} {0} ${HOME} &nbsp; &#169; &amp; \n".split(),
    *"❤ ✓ ™ 👩‍👩‍👧 🇻🇳 €5 <br/> `a_b()` /usr/local/bin".split(),
    *"josé@correo.es o'brien@mail.ie example.com".split(),
    "{n, plural, one {# file} other {# files}}",
    "00:00:00,147 --> 00:00:01,412",
    "https://en.wikipedia.org/wiki/Mercury_(planet)",
    "https://vi.wikipedia.org/wiki/Khoẻ",
    "https://zh.wikipedia.org/wiki/北京",
)
TAG_PAIRS = (("<b>", "</b>"), ('<g id="1">', "</g>"), ("<i>", "</i>"), ("<a href='?x=1'>", "</a>"))
LINE_MARKERS = ("", "", "## ", "- ", "1. ", "> ")


def insert_random_spans(words, rng):
    """Return a line of `words` with spans and nested tags, its marker, and the inserted texts."""
    parts = list(words)
    inserted = rng.sample(PROTECTED_TEXTS, rng.randint(0, 4))
    for text in inserted:
        parts.insert(rng.randint(0, len(parts)), f" {text} ")
    for opening, closing in rng.sample(TAG_PAIRS, rng.randint(0, 3)):
        start = rng.randrange(len(parts))
        end = rng.randint(start, len(parts))
        parts[start:end] = [opening + "".join(parts[start:end]) + closing]
        inserted += [opening, closing]
    if rng.random() < 0.2:
        parts.insert(rng.randint(1, len(parts)), "\t")
        inserted.append("\t")
    marker = rng.choice(LINE_MARKERS)
    return marker + "".join(parts).strip(" "), marker, inserted


def assert_spans_restored(line, marker, inserted, output):
    """Each inserted text is in `output` once, and each tag has the parent that it has in `line`."""
    assert output.startswith(marker), (line, output)
    assert [output.count(text) for text in inserted] == [1] * len(inserted), (line, output)
    tags = [text for text in inserted if any(text in pair for pair in TAG_PAIRS)]
    assert _get_tag_parents(output, tags) == _get_tag_parents(line, tags), (line, output)


def _get_tag_parents(text, tags):
    root = ElementTree.fromstring(f"<root>{''.join(sorted(tags, key=text.index))}</root>")
    return {child.tag: parent.tag for parent in root.iter() for child in parent}


def assert_linear_time(process_text, unit, length):
    """Ten times as many repetitions of `unit` take far less than a hundred times as long."""

    def measure_seconds(text_length):
        text = unit * (text_length // len(unit))
        return timeit(lambda: process_text(text), timer=process_time, number=1)  # without GC

    assert measure_seconds(length) < 25 * measure_seconds(length // 10) + 0.05
