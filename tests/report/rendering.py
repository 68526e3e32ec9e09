"""Markdown as GitHub's own parser reads it."""

from html.parser import HTMLParser

import cmarkgfm


def as_html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=cmarkgfm.Options.CMARK_OPT_UNSAFE)


class Rendered(HTMLParser):
    """`prose` is the text outside code, where hosts look for mentions, references and emoji."""

    def __init__(self, markdown):
        super().__init__()
        self.prose, self.code, self.tags, self.comments, self.sections = "", "", set(), [], {}
        self._open, self._title = [], ""
        self.feed(as_html(markdown))
        assert not self._open

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._open.append(tag)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_comment(self, text):
        self.comments.append(text.strip())

    def handle_data(self, text):
        if "code" in self._open:
            self.code += text + "\n"
        else:
            self.prose += text
        if "h4" in self._open:
            self._title, text = text, ""
        self.sections[self._title] = self.sections.get(self._title, "") + text
