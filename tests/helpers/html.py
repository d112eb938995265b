"""Inspecting the HTML report."""

from html.parser import HTMLParser

MARKUP = '<script>alert("x")</script> {{ 7*7 }} &amp; \'><img src=//a>'


class ParsedPage(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def assert_self_contained(self):
        assert not {"script", "link", "iframe"} & {tag for tag, _ in self.tags}
        assert all(
            attributes["src"].startswith("data:")
            for _, attributes in self.tags
            if "src" in attributes
        )
