"""Mail gives what its sender wrote, whatever the program and the language."""

import base64
import random

import pytest

from lexigraft import LexigraftError
from lexigraft.corpus.readers import mail
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.io import limits

SEPARATOR = b"From ann@example.org Mon Jan  1 00:00:00 2024\n"
PICTURE = "Content-Type: image/png\nContent-Transfer-Encoding: base64\n\nAAAA"


def text(body, kind="plain", more=""):
    return f"Content-Type: text/{kind}; charset=utf-8{more}\n\n{body}"


def parts(kind, *inner):
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n" + "".join(
        [*(f"--{kind}\n{each}\n" for each in inner), f"--{kind}--\n"]
    )


def message(content, subject="Re: Flour"):
    return f"From: ann@example.org\nTo: Kim <kim@example.org>\nSubject: {subject}\n{content}"


def documents(path):
    return list(Inputs(path, CorpusSettings()).documents())


@pytest.fixture
def read(write):
    return lambda content, **options: documents(write("a.eml", message(content, **options)))[0].passages


@pytest.mark.parametrize(
    "content",
    [
        parts("mixed", text("One."), PICTURE, text("Two.")),
        parts("mixed", text("<p>One.", "html"), PICTURE, text("Two.")),
        parts("alternative", text("One.\n\nTwo."), text("<p>One.<p>Two.", "html")),
        parts("alternative", text(""), parts("related", text("<p>One.<p>Two.", "html"), PICTURE)),
        parts("mixed", text("One.\n\nTwo."), text("Three.", more="\nContent-Disposition: attachment")),
        parts("mixed", text("One.\n-- \nAnn"), "Content-Type: message/rfc822\n\n" + message(text("Two."))),
        parts(
            "mixed",
            text("One."),
            "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
            + base64.b64encode(message(text("Two.")).encode()).decode(),
        ),
        text(base64.b64encode(b"One.\n\nTwo.").decode(), more="\nContent-Transfer-Encoding: BASE64 "),
        'Content-Type: multipart/mixed; boundary="a\n b"\n\n--a b\n\nOne.\n--a b\n\nTwo.\n--a b--\n',
        parts("mixed", text("One.\n\nTwo.")).replace("\n\n", "\nA preamble with no blank line.\n", 1),
        "Content-Type: multipart/report\n\nOne.\n\nTwo.",
        text("One.<https://example.org/a>\n\n[cid:image001.png@01D7]\n\nTwo."),
        text("One.\n\nTwo.\n-----BEGIN PGP SIGNATURE-----\n\niQIcBAEB\n-----END PGP SIGNATURE-----\n"),
        text("<style>p {}</style><div style='display:none'>Preview</div><div>One.<br><br>Two.</div>", "html"),
    ],
)
def test_each_shown_part_is_read_once_and_in_order(read, content):
    assert read(content) == ["One.", "Two."]


def test_a_stub_gives_way_to_the_html(read):
    body = "The flour came on time, and all of it was dry."
    assert read(parts("alternative", text("See the HTML."), text(body, "html"))) == [body]


def test_flowed_lines_are_joined_even_inside_a_word(read):
    assert read(text("The ware \nhouse is  \nfull.\n", more="; format=flowed; delsp=yes")) == ["The warehouse is full."]


@pytest.mark.parametrize(
    ("label", "codec", "word"),
    [
        ("ISO-8859-1", "cp1252", "œuf"),
        ("gb2312", "gb18030", "镕㐀"),
        ("x-sjis", "cp932", "髙"),
        ("ks_c_5601-1987", "cp949", "똠"),
        ("utf-7", "utf-7", "œuf"),
        ("unknown-8bit", "utf-8", "œuf"),
    ],
)
def test_a_charset_label_means_what_it_does_to_mail_programs(write, label, codec, word):
    subject = f"=?{label}?b?{base64.b64encode(word.encode(codec)).decode()}?="
    head = message(f"Content-Type: text/plain; charset={label}\n\n", subject)
    (document,) = documents(write("a.eml", head.encode() + word.encode(codec)))
    assert document.passages == [word]
    assert document.columns["title"] == word


@pytest.mark.parametrize("subject", ["Le blé dur", "Le =?utf-8?q?bl=C3?=\n =?utf-8?q?=A9?= dur"])
def test_the_subject_is_the_title(write, subject):
    assert documents(write("a.eml", message(text("One."), subject)))[0].columns["title"] == "Le blé dur"


def test_a_wrong_date_costs_no_message(write):
    assert documents(write("a.eml", message("Date: 1 Jan 2001 10:00:999999999999\n\nOne.")))[0].passages == ["One."]


@pytest.mark.parametrize(
    "earlier",
    [
        "Från: Kim [mailto:kim@example.org]\nSkickat: den 5 juni 2021 12:22\nTill: Ann\nÄmne: Flour\n\nOld.",
        "________________\nОт: Kim\nОтправлено: 3 мая 2021 г. 10:15\nКому: Ann\nТема: Мука\n\nOld.",
        "发件人：Kim <kim@example.org>\n发送时间：2021年5月3日 10:15\n收件人：Ann\n主题：Flour\nOld.",
        "*De :* Kim\n*Envoyé :* 3 mai 2021 10:15\n*À :* Ann;\nBen\n*Objet :* Flour\n\nOld.",
        "-----Original Message-----\nOld.",
        "Den 3. mai 2021 kl. 10:15 skrev Kim <kim@example.org>:\n\nOld.",
        "3 мая 2021 г., в 10:15, Kim Example Junior <\nkim@example.org> написал:\n\n> Old.",
        "2021/5/3 Kim <kim@example.org>\n> Old.",
        "Kim napisał:\n> Old.",
    ],
)
@pytest.mark.parametrize("kind", ["plain", "html"])
def test_the_earlier_message_is_left_out_in_any_language(read, earlier, kind):
    body = f"New.\n\n{earlier}"
    assert read(text(body if kind == "plain" else body.replace("<", "&lt;").replace("\n", "<br>"), kind)) == ["New."]


@pytest.mark.parametrize(
    "content",
    [
        text("On 3 May 2021, Kim wrote:\n> Rye?\nYes.\n\n> Oats?\n\nNo."),
        text("Yes.\n\nFrom: Kim\nSent: 3 May 2021\nTo: Ann\nSubject: Flour\n\n> Oats?\nNo."),
        text(
            "<div class=gmail_quote><div>On 3 May 2021, Kim wrote:<br></div><blockquote>Rye?</blockquote>"
            "<div>Yes.</div><blockquote>Oats?<blockquote>Older</blockquote></blockquote><div>No.</div></div>",
            "html",
        ),
    ],
)
def test_answers_between_quotations_stay(read, content):
    assert read(content) == ["Yes.", "No."]


@pytest.mark.parametrize(
    "body",
    [
        "Come along.\n\nHost: ben@example.org\nWhen: 3 May 2021 10:15\nWhere: The mill\n\nBring a sack.",
        "Come along.\n--\n" + "There is a lot more to say about this.\n" * 12 + "Bring a sack.",
        "The notice on the door of the mill has this to say:\n> Closed\nBring a sack.",
    ],
)
def test_what_only_looks_like_a_mark_stays(read, body):
    written = [word for line in body.split("\n") if line[:1] not in "->" for word in line.split()]
    assert " ".join(read(text(body))).split() == written


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("WG: Flour", "Look.\n-- \nAnn\n\nVon: Ben\nGesendet: 3. Mai 2021\nAn: Ann\nBetreff: Flour\n\nNews."),
        (
            "News",
            "Look.\n\n---- Forwarded message ----\nFrom: <b@example.org>\nDate: 2021\nTo: <a@example.org>\n\nNews.",
        ),
        ("Fwd: Flour", "Look.\n\n> Videresendt:\n>\n> Fra: Ben\n> Emne: Flour\n> Dato: 2021\n> Til: Ann\n>\n> News."),
    ],
)
def test_a_forwarded_message_stays_without_its_headers(read, subject, body):
    assert read(text(body), subject=subject) == ["Look.", "News."]


def test_a_part_that_cannot_be_decoded_costs_only_itself(write, warned):
    data = message(parts("mixed", text("One."), text("BAD"))).encode().replace(b"BAD", "мука".encode("cp1251"))
    assert documents(write("a.eml", data))[0].passages == ["One."]
    assert "not valid utf-8" in warned[0]


def test_a_few_wrong_bytes_cost_only_themselves(write, warned):
    data = message(text("The rye came from BAD today.")).encode().replace(b"BAD", b"Malm\xf6")
    assert documents(write("a.eml", data))[0].passages == ["The rye came from Malm\ufffd today."]
    assert "1 of 25 characters" in warned[0]


def test_a_mark_of_replacement_that_was_sent_is_no_loss(read, warned):
    assert read(text("Malm\ufffd")) == ["Malm\ufffd"]
    assert not warned


def test_markup_does_not_hide_that_a_message_is_undecodable(write):
    data = message(text("<div class=wide>" * 50, "html")).encode() + "рожь и овёс".encode("cp1251")
    with pytest.raises(LexigraftError, match="not valid utf-8"):
        documents(write("a.eml", data))


def test_a_broken_header_does_not_end_the_headers(read):
    assert read("X-Note: cut\nin two\n" + text("T25lLg==", more="\nContent-Transfer-Encoding: base64")) == ["One."]


@pytest.mark.parametrize(
    "body",
    [
        "On 3 May 2021, Kim wrote:\n| Rye?\n| | Older\n\nYes.\n\n| Oats?\nNo.",
        "    Kim> Rye?\nYes.\n\n    Kim> Oats?\nNo.",
        '>>>>> "Ben" == Ben Miller <ben@example.org> writes:\n\n  Ben> Rye?\nYes.\n  Ben> Oats?\nNo.',
        "Ben van Dam Miller wrote:\nBDM> Rye?\nYes.\nBDM>> Oats?\nNo.",
    ],
)
def test_bars_and_names_mark_quotations(write, body):
    assert documents(write("a.eml", message(text(body))))[0].passages == ["Yes.", "No."]


@pytest.mark.parametrize("line", ["| rye | oats |", "SQL> select rye", "mysql> select rye"])
def test_tables_and_prompts_are_no_quotations(read, line):
    assert read(text(f"Try this.\n\n{line}")) == ["Try this.", line]


def test_a_wrapped_line_that_begins_with_a_bar_stays(read):
    assert read(text("Ann Berg\n| Miller")) == ["Ann Berg | Miller"]


@pytest.mark.parametrize("tag", ["[Ann]", "[AB]", "*[Berg, Ann]*", "<ann>", "Ann:", "AB>"])
def test_tagged_answers_inside_an_unmarked_quotation_stay(write, tag):
    heading = "From: Kim\nSent: 3 May 2021\nTo: Ann\nSubject: Flour"
    body = f"See below.\n\n{heading}\n\nRye?\n{tag} Yes.\n\n[Kim] Oats?\n{tag} No.\n\nBye\n\n{heading}\n\n{tag} Old."
    data = message(text(body)).replace("ann@example.org", "Ann Berg <a@example.org>")
    assert documents(write("a.eml", data))[0].passages == ["See below.", "Yes.", "No."]


def test_an_encrypted_message_is_named(read):
    with pytest.raises(LexigraftError, match="encrypted"):
        read(parts("encrypted", PICTURE))


@pytest.mark.parametrize(
    "bad", ["рожь и овёс".encode("cp1251"), b"long " * 1000], ids=["undecodable", "over the limit"]
)
def test_a_bad_message_costs_only_itself(write, warned, monkeypatch, bad):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 2000)
    monkeypatch.setattr(mail, "_BYTES_AT_ONCE", 500)
    box = b"".join(SEPARATOR + message(text("")).encode() + body + b"\n\n" for body in (b"One.", bad, b"Two."))
    assert [each.passages for each in documents(write("a.mbox", box))] == [["One."], ["Two."]]
    assert "message 2" in warned[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_mailbox_is_cut_only_between_messages(write, monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(mail, "_BYTES_AT_ONCE", draw.randint(1, 300))
    lines = ["From here on it is rye.", ">From the mill.", "Oats."]
    bodies = [draw.choices(lines, k=draw.randint(1, 4)) for _ in range(20)]
    box = b"".join(SEPARATOR + message(text("\n\n".join(body) + "\n\n")).encode() for body in bodies)
    found = documents(write("a.mbox", box.replace(b"\n", draw.choice([b"\n", b"\r\n"]))))
    assert [each.passages for each in found] == [[line.lstrip(">") for line in body] for body in bodies]


def test_a_maildir_gives_its_hidden_folders_and_not_its_indexes(write, tmp_path):
    for name in ("cur/1.M1P1.host:2,S", "new/2.M2P1.host", ".Sent/cur/3.M3P1.host:2,S"):
        write(f"box/{name}", message(text("One.")))
    write("box/dovecot-uidlist", "3 V1 N2\n1 :1.M1P1.host\n")
    assert [each.passages for each in documents(tmp_path / "box")] == [["One."]] * 3


def test_apple_mails_settings_are_no_text(write):
    data = message(text("One.\n"))
    assert documents(write("1.emlx", f"{len(data)}   \n{data}<plist>flags</plist>"))[0].passages == ["One."]
