"""HTML and Markdown are read whole, without their navigation, and each passage knows its place."""

import random

import pytest

import lexigraft
from lexigraft import LexigraftError
from lexigraft.corpus.passages import Place
from lexigraft.io import limits

CAT = "The cat sat down on the mat."
LONG = "The cat sat down on the mat, and stayed there until the last of the guests had left the house."
TERMS = ["Write-Ahead Log", "Transport Layer Security", "Domain Name System", "Comma Separated Values"]


def links(form, words=("Home", "Shop", "About")):
    return "".join(form.format(f'<a href="{number}.html">{word}</a>') for number, word in enumerate(words))


@pytest.fixture
def prepared(write, tmp_path):
    def prepared(content, name="page.html"):
        options = {"min_count": 1, "min_sentence_length": 1, "validation": 0}
        return lexigraft.prepare(write(name, content), tmp_path / "out", overwrite=True, **options)

    return prepared


@pytest.fixture
def texts(prepared):
    return lambda *given: [passage.text for passage in prepared(*given).documents.passages()]


@pytest.mark.parametrize(
    "navigation",
    [
        f'<div class="navheader"><table><tr>{links("<td>{}", ["Prev", "Up"])}<tr><td>2.2. Zebras</table></div>',
        '<div class="related" role="navigation"><h3>Navigation</h3>index</div>',
        '<div class="header"><p>Next: <a href="b.html" rel="next">Arrays</a></p></div>',
        '<p>Next: <a href="b.html">Arrays</a> [<a href="index.html" rel="contents">Contents</a>]</p>',
        '<div id="top">Our project 1.2</div><div class="contents"></div>',
        '<div class="topNav">Overview</div>',
        '<div class="navbox">Cats of the world</div>',
        '<p class="MsoToc1">Cats 3</p>',
        '<div class="toc"><p>Contents</p></div>',
        '<div id="footer">Last updated today</div>',
        f'<div class="mainMenu">Go to {links("{} ")}</div>',
        f'<table class="nav_table"><tr>{links("<td>[{}]")}</table>',
        f"<aside><h2>More</h2>{links('<p>{}</p>')}</aside>",
        f"<ul>{links('<li>{}')}</ul>",
        f"<p>{links('{} | ')}</p>",
        '<aside><div>Index</div><div><input type="search"></div></aside>',
        '<a class="previous_page" href="a.html">Back</a><a class="next_page" href="b.html">On</a>',
    ],
)
@pytest.mark.parametrize("form", ["{0}<p>{1}</p>", "<p>{1}</p>{0}"])
def test_navigation_is_dropped(texts, navigation, form):
    assert texts(form.format(navigation, LONG)) == [LONG]


@pytest.mark.parametrize(
    "form",
    [
        f"<dl>{links('<dt>ABC<dd><p>{}</p>', TERMS)}</dl>",
        f"<table>{links('<tr><td>{}', TERMS)}</table>",
        f"<table>{links('<tr><td><p>{}</p>', TERMS)}</table>",
        f'<table class="related">{links("<tr><td>{}", TERMS)}</table>',
        f"<h2>See also</h2><ul>{links('<li>{}', TERMS)}</ul>",
        f"<p>We use these:</p><ul>{links('<li>{}', TERMS)}</ul>",
        f"<ul>{links('<li>{}', TERMS)}</ul><p>{CAT}</p>",
        f"<ul>{links('<li>{}', TERMS)}</ul>".replace('href="', 'href="https://example.org/'),
        f"<ul>{links('<li>{}', TERMS * 5)}</ul>",
    ],
)
def test_links_that_are_content_are_kept(texts, form):
    assert set(TERMS) <= set(texts(f"<h1>Terms</h1><p>{LONG}</p>{form}"))


@pytest.mark.parametrize(
    "form",
    [
        '<div class="sidebar">{}</div>',
        '<section id="navigation">{}</section>',
        '<div class="section" id="footer">{}</div>',
        "<aside>{}</aside>",
        "<blockquote><footer>{}</footer></blockquote>",
        '<footer class="footnotes">{}</footer>',
        "<h3><button>{}</button></h3>",
        '<div role="tabpanel" hidden>{}</div>',
        "<details><summary>{}</summary></details>",
        '<p><a href="b.html" rel="next">{}</a></p>',
    ],
)
def test_content_that_looks_like_navigation_is_kept(texts, form):
    assert texts(f"<p>{LONG}</p>{form.format(CAT)}") == [LONG, CAT]


def test_a_menu_that_is_never_closed_does_not_take_the_page(texts):
    assert texts("<nav>" + f"<p>{LONG}</p>" * 20) == [LONG] * 20


@pytest.mark.parametrize("form", ['<div role="main">{}</div>', "{}"])
def test_a_wrapper_that_is_named_like_a_menu_does_not_take_the_page(texts, form):
    menu = f"<nav>{links('{} ', TERMS)}</nav>"
    assert texts(f'<div class="grid-for-nav">{menu}{form.format(CAT)}</div>') == [CAT]


def test_links_to_the_pages_own_headings_are_its_table_of_contents(texts):
    contents = "".join(f'<li>1. <a href="#{number}">{term}</a>' for number, term in enumerate(TERMS))
    sections = "".join(f"<h2>{term}</h2>" for term in TERMS)
    assert texts(f"<p>{CAT}</p><ul>{contents}</ul>{sections}<p>{CAT}</p>") == [CAT, *TERMS, CAT]


def test_only_the_main_part_is_read_and_only_once(texts):
    assert texts(f'<p>Sign in</p><main><div role="main"><p>{CAT}</p></div></main>') == [CAT]


def test_a_post_keeps_its_title_and_comments_but_not_its_trimmings(texts):
    post = f'<h2>Cats</h2><div class="entry-content"><p>{LONG}<p>{LONG}<p>So there</div>'
    assert texts(f"<p>Advertisement</p>{post}<p>Reply</p><p>{LONG}</p>") == ["Cats", LONG, LONG, "So there", LONG]


@pytest.mark.parametrize("line", ["Copyright (c) 2000-2009 A. Cat", "© 2019 Cats Ltd. All rights reserved."])
def test_a_line_of_copyright_at_the_end_is_dropped(texts, line):
    assert texts(f"<p>{LONG}</p><hr>{line}") == [LONG]


@pytest.mark.parametrize("form", ["<h2>Licence</h2>{}", "<p>Write this:</p>{}", "<pre>{}</pre>", "{}<p>More</p>"])
def test_a_line_of_copyright_in_the_text_is_kept(texts, form):
    assert "Copyright 2020 A. Cat" in texts(f"<p>{LONG}</p>" + form.format("Copyright 2020 A. Cat"))


ARTICLE = '<meta property="og:type" content="article">'
STORY = f"<p>{LONG}</p>" * 12
OTHER = "A dog in another town has learnt to ride a bicycle, and its owner has told us all about how it did."
TEASER = f'<div><h3><a href="dog.html">A dog that rides a bicycle</a></h3><p>{OTHER}</p></div>'


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (ARTICLE, "<div>"),
        ('<script type="application/ld+json">{"@graph": [{"@type": "NewsArticle"}]}</script>', "<div>"),
        ("", '<div itemprop="articleBody">'),
    ],
)
def test_an_article_is_read_without_what_surrounds_it(texts, head, body):
    page = f"{head}<p>Tuesday</p><h1>Cats</h1><p>3 minutes</p>{body}{STORY}So there</div>{TEASER * 3}<p>Log in"
    assert texts(page) == ["Cats", *[LONG] * 12, "So there"]


def test_a_page_that_declares_no_article_stays_whole(texts):
    assert OTHER in texts(f"<h1>Cats</h1><div>{STORY}</div>{TEASER}")


@pytest.mark.parametrize(
    "trimming",
    [
        '<div class="ShareBar">Tell a friend</div>',
        f'<div class="story__newsletter"><p>{OTHER}</p></div>',
        "<p>Advertisement</p>",
        '<p>Read more: <a href="dog.html">A dog that rides a bicycle</a></p>',
    ],
)
def test_trimmings_inside_an_article_are_dropped(texts, trimming):
    assert texts(f"{ARTICLE}<div>{STORY}{trimming}{STORY}<h3>Comments</h3></div>") == [LONG] * 24


@pytest.mark.parametrize(
    "form",
    [
        "<h1>Cats</h1><p>{other}</p><div>{story}</div>",
        "<title>{other} | News</title><h2>{other}</h2><p>Today</p><div>{story}</div>",
        "<article><div>{story}</div>{teaser}</article>",
        '<div>{story}</div><div class="comment comment-author-ann"><p>{other}</p></div>',
        '<div class="entry-content">{story}</div><div class="post tag-ads"><p>{other}</p></div>',
        '<div>{story}<p class="ad-free">{other}<p class="ad-free">{other}</div>',
    ],
)
def test_prose_beside_an_articles_body_is_kept(texts, form):
    assert OTHER in texts(ARTICLE + form.format(story=STORY, other=OTHER, teaser=TEASER))


@pytest.mark.parametrize(
    "form",
    [
        '<div class="message">{}</div><div class="message">Thanks</div>',
        '<div class="post-body">{}</div><div class="post-body">Thanks</div>',
        '<div>{}</div><ol id="comments"><li><p>Thanks</p></ol>',
        "<h1>Cats</h1><section><h2>Mats</h2><div>{}</div></section><section><h2>Notes</h2>Thanks</section>",
    ],
)
def test_short_posts_and_sections_are_kept_beside_a_long_one(texts, form):
    assert "Thanks" in texts(ARTICLE + form.format(STORY))


def test_an_article_without_full_stops_is_not_given_up_for_a_notice(texts):
    page = f"{ARTICLE}<div>{'<p>A line of verse</p>' * 20}</div><div><p>{OTHER}</p></div>"
    assert texts(page).count("A line of verse") == 20


def test_a_page_of_teasers_stays_whole(texts):
    assert texts(f"{ARTICLE}<div><p>{LONG}</p></div>{TEASER * 8}").count(OTHER) == 8


def test_a_short_article_among_many_links_is_not_reported(texts, warned):
    texts(f'{ARTICLE}<div class="menu">{links("<p>{}</p>", TERMS * 50)}</div><p>{LONG}</p>')
    assert not [warning for warning in warned if "of its text was kept" in warning]


def test_markup_in_an_attribute_is_not_reported_as_unread_text(texts, warned):
    texts(f'<div data-slides="{STORY * 5}"><p>{LONG}</p></div>')
    assert not [warning for warning in warned if "of its text was kept" in warning]


def test_a_page_with_nothing_to_read_is_counted(write, tmp_path, warned):
    write("site/frames.html", '<frameset><frame src="a.html"></frameset>')
    write("site/a.html", CAT)
    lexigraft.prepare(tmp_path / "site", tmp_path / "out", min_count=1)
    assert "Skipped 1 file with no text" in warned[0]


@pytest.mark.parametrize("tag", ["title", 'script src="a.js"', "style", "textarea ", "iframe", "nav", 'a href="#"'])
def test_an_element_that_closes_itself_is_empty(texts, tag):
    assert texts(f"<html><head><{tag}/></head><body><p>{CAT}</p></body></html>", "page.xhtml") == [CAT]


def test_character_data_in_xhtml_is_text(texts):
    assert texts("<html><p>So <![CDATA[a <b> & c]]> it is</p></html>", "page.xhtml") == ["So a <b> & c it is"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>W</b>o<span>r</span><wbr>d in&shy;side", ["Word inside"]),
        ("one<br>two<img src=a.png>three<svg></svg>four", ["one two three four"]),
        ("one<br> <br>two", ["one", "two"]),
        ("one<legend>two</legend>three<nav>menu</nav>four", ["one", "two", "three", "four"]),
        ('one<span style="display: block">two</span>', ["one", "two"]),
        ("<para>one</para><para>two</para>", ["one two"]),
        ('So <a href="a">one</a><a href="b">two</a>', ["So one two"]),
        ('So <a href="a">o</a><a href="a">ne</a>', ["So one"]),
        ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</rt></ruby>です", ["漢字です"]),
        ("日本\n  語と<br>한국어\n단어", ["日本語と 한국어 단어"]),
        ('The theory<sup><a href="#n1">[1]</a></sup> holds', ["The theory holds"]),
        ('The theory<a href="#n1"><sup>a</sup></a>.', ["The theory."]),
        (
            "theory<sup>12</sup> 2<sup>31</sup> m<sup>2</sup> 1<sup>st</sup> H<sub>2</sub>O",
            ["theory 12 2 31 m2 1st H2O"],
        ),
        ('<h2>Cats<a href="#cats">¶</a><span class="mw-editsection">[edit]</span></h2>', ["Cats"]),
        ("<p><span style='mso-list:Ignore'>o</span>Milk<o:p></o:p></p>", ["Milk"]),
        ('Seen <span style="color: red; display:none">unseen</span><span hidden>unseen</span>', ["Seen"]),
        ('See <a href="README">README</a> at <a href="https://example.org/">example.org</a>', ["See README at"]),
    ],
)
def test_words_are_neither_glued_nor_split(texts, html, expected):
    assert texts(html) == expected


@pytest.mark.parametrize("seed", range(5))
def test_any_markup_around_words_leaves_them_whole_and_in_order(texts, seed):
    choose = random.Random(seed)
    words = ["".join(choose.choices("abcdefgh", k=6)) for _ in range(200)]
    pieces = []
    for word in words:
        cut, inline = choose.randrange(7), choose.choice(["b", "i", "span", "code", "font", "small"])
        between = choose.choice([" ", "\n", "<br>", "<br/><br/>", "<p>", "<li>", "<div>", "<hr>", "<h2>", "<pre>\n"])
        pieces.append(f"{word[:cut]}<!-- a --><{inline}>{word[cut:]}</{inline}><script/>{between}")
    assert " ".join(texts("".join(pieces))).split() == words


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.html", f"<p>{CAT}</p><pre>\nif x:\n  go(y)\n</pre>"),
        ("page.html", f'<p>{CAT}</p><pre><span class="linenos">1</span>if x:<br>  go(<code>y</code>)</pre>'),
        ("page.html", f'{CAT}<div class="fragment"><div class="line">if x:</div><div class="line">  go(y)</div></div>'),
        ("page.md", f"{CAT}\n\n```python\nif x:\n  go(y)\n```\n"),
        ("page.md", f"{CAT}\n\n    if x:\n      go(y)\n"),
    ],
)
def test_code_is_kept_and_not_trained_on(prepared, name, content):
    corpus = prepared(content, name)
    assert [(each.text, each.is_code) for each in corpus.documents.passages()] == [
        (CAT, False),
        ("if x:\n  go(y)", True),
    ]
    assert [" ".join(words) for words in corpus] == ["the cat sat down on the mat"]


def test_a_passage_has_its_heading_and_the_nearest_anchor(prepared):
    page = (
        '<nav><h2>Menu</h2></nav><p>Before</p><section id="cats"><h2>Cats</h2><p>One <a id="ref">cat</a></p>'
        '<p>Two cats</p><dl><dt id="manx">Manx</dl></section><h2><a name="dogs"></a>Dogs</h2><pre id="cats">bark</pre>'
    )
    places = [(each.place.section, each.place.anchor) for each in prepared(page).documents.passages()]
    assert places == [(None, None), *[("Cats", "cats")] * 3, ("Cats", "manx"), *[("Dogs", "dogs")] * 2]


def test_markdowns_headings_have_the_anchors_that_github_gives(prepared):
    corpus = prepared("# Our cats!\n\n## Our cats\n\n### Кошки\n\n#### Dogs {#hounds}\n", "page.md")
    sections = {"our-cats": "Our cats!", "our-cats-1": "Our cats", "кошки": "Кошки", "hounds": "Dogs"}
    expected = [Place(section=section, anchor=anchor) for anchor, section in sections.items()]
    assert [each.place for each in corpus.documents.passages()] == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.html", f"<title>Our\n cats</title><h1>Other</h1>{CAT}"),
        ("page.html", f"<svg><title>Logo</title></svg><h1>Our cats</h1>{CAT}"),
        ("page.html", f'<h1>Our cats<a class="headerlink" href="#a">¶</a></h1>{CAT}'),
        ("page.md", f"---\nlayout: post\ntitle: 'Our cats'\n---\n# Other\n{CAT}"),
        ("page.md", f'+++\ntitle = "Our cats"\n+++\n{CAT}'),
        ("page.md", f"# Our *cats*\n{CAT}"),
    ],
)
def test_a_document_has_its_title(prepared, name, content):
    assert prepared(content, name).documents[0].columns["title"] == "Our cats"


@pytest.mark.parametrize(
    ("head", "codec", "word"),
    [
        ('<meta charset="latin1">', "cp1252", "cœur"),
        ("<meta charset=gb2312>", "gb18030", "朱镕基𠀀"),
        ('<meta http-equiv="Content-Type" content="text/html;\n charset=Shift_JIS">', "cp932", "髙橋"),
        ('<?xml version="1.0" encoding="ks_c_5601-1987"?>', "cp949", "똠얌"),
        ('<meta charset="windows-874">', "cp874", "ไทย"),
        ('<meta charset="iso-8859-8-i">', "iso-8859-8", "שלום"),
        ('<meta charset="utf-16">', "utf-8", "cœur"),
        ('<meta charset="unicode">', "utf-16", "cœur"),
        ('<meta charset="none">', "utf-8", "cœur"),
        ('<!-- <meta charset="koi8-r"> --><meta charset="windows-1251">', "cp1251", "кошка"),
    ],
)
def test_a_charset_label_means_what_it_does_to_a_browser(texts, head, codec, word):
    assert texts(f"{head}<p>the {word} here".encode(codec)) == [f"the {word} here"]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("".join(f"{'  ' * depth}- item\n" for depth in range(30)), ["item"] * 30),
        ("Name an <object> or a <title>.\n\nMore text.", ["Name an <object> or a <title>.", "More text."]),
        ("Match [^a-z] here.", ["Match [^a-z] here."]),
        ("Some text.\n\n<script>\nlet x\n</script>", ["Some text."]),
        ("A claim[^1].\n\n[^1]: Source\n\n[^2]: An unused note.", ["A claim.", "Source", "An unused note."]),
    ],
)
def test_markdown_is_read_whole(texts, markdown, expected):
    assert texts(markdown, "page.md") == expected


def test_an_indented_admonition_is_prose(prepared):
    assert "mat" in list(prepared(f"!!! note\n\n    {CAT}\n", "page.md"))[-1]


def test_markdown_past_the_limit_on_nesting_is_refused(texts):
    with pytest.raises(LexigraftError, match="page.md: Markdown nested"):
        texts(f"{CAT}\n\n{'>' * 2 * limits.MAX_MARKUP_DEPTH} Deep text.", "page.md")


def test_html_just_within_the_limit_on_nesting_is_read(texts):
    assert texts("<div>" * limits.MAX_HTML_DEPTH + CAT) == [CAT]


def test_readings_with_no_end_tag_are_not_nested(texts):
    count = limits.MAX_HTML_DEPTH + 1
    assert texts("<ruby>cat<rt>kat</ruby> " * count)[0].split() == ["cat"] * count


def test_formatting_that_would_be_copied_into_every_paragraph_is_refused(texts):
    with pytest.raises(LexigraftError, match="1,000 formatting tags open"):
        texts("<p>" + "".join(f"<b class=c{number}>" for number in range(1000)) + "<p>Text" * 2000)


def test_the_same_font_may_be_left_open_in_many_paragraphs(texts):
    assert texts(f"<p><font size=2>{CAT}" * 1900) == [CAT] * 1900
