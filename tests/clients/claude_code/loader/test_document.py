from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code.loader.document import Document, cut, cut_memory
from inspector.clients.claude_code.loader.markdown import LINE_BREAK, without
from inspector.clients.claude_code.reasons.fixes import as_import

PIECES = [
    *"@ \n\t`*_<>#-\\[]()|~.a见\r\0\ufeff",
    "<!--",
    "-->",
    "---\n",
    "```",
    "\r\n",
    "a.md",
    "- ",
]
markdown = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(markdown)
def test_the_text_is_the_source_without_the_dropped_ranges(source):
    document = Document(source)
    lost = [(one.start, one.end) for one in document.marked("a").dropped]
    assert LINE_BREAK.sub("\n", without(source, lost)) == LINE_BREAK.sub("\n", document.text)


@given(markdown, st.integers(0, 40))
def test_a_cut_is_marked_where_it_falls_in_the_source(body, kept):
    document = Document(f"---\na: b\n---\n<!-- c -->\r\n\r\nText.\r\n{body}.")
    dropped = document.marked("a", kept).dropped
    for one in dropped:
        if one.reason == "file-cut":
            before = [(d.start, d.end) for d in dropped if d.end <= one.start]
            sent = LINE_BREAK.sub("\n", without(document.source[: one.start], before))
            assert sent.rstrip("\n") == document.text[:kept].rstrip("\n")
    assert any(one.reason == "file-cut" for one in dropped) or "." not in document.text[kept:]


@given(markdown)
def test_each_import_has_a_line_of_the_file_and_follows_an_at_sign(source):
    for found in Document(source).imports:
        assert 1 <= found.line <= len(LINE_BREAK.split(source))
        assert "@" in source
        assert found.path


@given(st.text("ab_*`[< 规-", min_size=1, max_size=12))
def test_the_import_line_that_a_fix_offers_imports_its_file(name):
    path = f"{name}x.md"
    assert path in [one.path.removeprefix("./") for one in Document(as_import(path)).imports]


@given(st.binary(max_size=60))
def test_only_text_that_is_not_utf8_is_garbled(content):
    garbled = any(one.reason == "garbled" for one in Document.decode(content).marked("a").dropped)
    clean = content.decode(errors="replace").encode() == content and b"\0" not in content
    assert garbled != clean


@given(st.text("a\n😀", max_size=30), st.integers(1, 20))
def test_a_cut_keeps_a_start_within_the_limit(text, limit):
    kept = cut(text, limit)
    assert text.startswith(kept)
    assert len(kept.encode("utf-16-le")) <= 2 * limit
    assert (kept == text) == (len(text.encode("utf-16-le")) <= 2 * limit)


def test_memory_keeps_200_lines():
    assert cut_memory("\n".join(map(str, range(1, 300)))).endswith("\n199\n200")


def test_imports_know_their_lines():
    source = "---\na: b\n---\n\nOne @a.md\nand @b.md\n\n<!-- x\ny --> @c.md\n\n- item\n  @d.md\n"
    imports = [(one.path, one.line) for one in Document(source).imports]
    assert imports == [("a.md", 5), ("b.md", 6), ("c.md", 9), ("d.md", 12)]
