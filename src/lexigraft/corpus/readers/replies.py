"""Separating what an email's sender wrote from the earlier mail that it quotes.

Mail programs introduce quoted mail in the sender's language, so it is recognised by its shape: a block of labelled
fields with a date, or an attribution line with a date or an address, such as `On 3 May, Ann wrote:`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_SIGNATURE = 10
_LONGEST_MARK = 500
_MOST_LINES_OF_AN_ATTRIBUTION = 3
_MOST_WORDS_OF_A_BARE_ATTRIBUTION = 6
_MOST_LINES_OF_A_FIELD = 20
_MOST_LINES_OF_A_HEADING = 100
_WIDTH_OF_A_LINE = 80
_FEWEST_FIELDS = 3
_CLUES_NEEDED = 3

_PREFIXES = re.compile(r"(?:\s*+(?:\[[^\[\]]*+\]|[^\W\d]{1,12}(?:\[\d+\])? ?[:：]))*+\s*")
_REPLY_PREFIX = re.compile(r"(\[[^\[\]]*+\] ?)?[^\W\d]{1,4}(\[\d+\])? ?[:：]")
# Finnish replies and Danish forwards both begin with `VS`, so it is not among these.
_FORWARD_PREFIX = re.compile(
    r"(\[[^\[\]:]*+\] ?)?\[?(fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|[iİ]lt|πρθ|пересл|转发|轉寄|転送|전달) ?[:：]",
    re.IGNORECASE,
)
# Gmail writes this in English, whatever its language.
_FORWARD_MARK = re.compile(r"[> ]*+(-{2,} ?forwarded message ?-*|(begin )?forwarded message:)", re.IGNORECASE)
_ORIGINAL_MARK = re.compile(r"\W*?--+ ?original message ?--\W*+$", re.IGNORECASE)
_QUOTE_MARKS = re.compile(r"[ \t]*+\|? ?>[> ]*+")
# A row of a table has more bars than those at its start.
_BAR_MARK = re.compile(r" ?\|[| ]*+(?=[^|]*+$|.*\|\|)")
_NAME_MARK = re.compile(r"[ \t]*+([^\W\d_][\w-]{1,20})>(?=[>\s]|$)")
_NAME = re.compile(r"[^\W\d_][\w-]*+")
# `[Ann]` and `<Ann>` may follow the question on its line. `Ann:` and `Ann>` begin a line.
_ANSWER_TAG = re.compile(r"[\[<]([^\[\]<>@]{2,40})[\]>][*:>]*+|^[\s*]*+([^\W\d_][\w ]{1,30})[:>][>*]*+(?=\s)")
_FIELD = re.compile(
    r"\s*+\*?([^\W\d][^\d\s:：*<>/]{0,20}(?:[ \u3000]{1,2}[^\d\s:：*<>/]{1,20}){0,2})\*?\s?[:：](?!//)\*?"
)
_LIST_ITEM = re.compile(r"\s*+(\d{1,2}[.)]|[-*•>])\s")
_RULE = re.compile(r"[\s*]*+(_{10,}|-{2,}+(?:[^-]{1,60}-{2,}+)++|-{10,})[\s*]*+$")
_ADDRESS = re.compile(r"[\w\])]@\w")
_DATE = re.compile(r"(?<!\d)(\d\d?[:：]\d\d|(19|20|25)\d\d|\d\d?[/.]\d\d?[/.]\d\d)(?!\d)")
_TIME = re.compile(r"\d[:：.]\d\d")
_FULL_STOP = re.compile(r"([^\W\d][.!?]|[。！？])$")


class Envelope(NamedTuple):
    """A message's subject, sender and recipients. `refers` is true if it has `In-Reply-To` or `References`."""

    subject: str
    sender: str
    recipients: frozenset[str]
    refers: bool

    @property
    def is_reply(self) -> bool:
        """Return whether the message refers to another, or its subject has a prefix such as `Re:`."""
        return self.refers or bool(_REPLY_PREFIX.match(self.subject))


def strip_quoted_mail(lines: list[str], envelope: Envelope) -> list[str]:
    """Return an email's lines without quoted mail, attribution lines and signatures. Inline answers are kept.

    Forwarded text is new to the recipient, so it is kept too, without its headers and its quote marks.
    """
    tags = _sender_tags(envelope.sender)
    lines = _normalize_quote_marks(lines, envelope, tags) if envelope.is_reply else lines
    earlier: list[str] = []
    kept: list[str] = []
    forwards, has_text, has_quoted = bool(_FORWARD_PREFIX.match(envelope.subject)), False, False
    unquoted = [line[found.end() :] if (found := _QUOTE_MARKS.match(line)) else line for line in lines]
    at = 0
    while at < len(lines):
        line, end = (unquoted if forwards else lines)[at], at + 1
        if not line.strip():
            kept.append("")
        elif _FORWARD_MARK.fullmatch(line.rstrip()) and not (envelope.refers and line.startswith(">")):
            forwards = True
        elif _QUOTE_MARKS.match(line):
            _drop_attribution(kept, is_first=not has_quoted)
            has_quoted, end = True, _end_of_quotation(lines, at)
            kept.append("")
        elif after := _end_of_quoted_header(unquoted if forwards else lines, at, envelope):
            _drop_separator(kept)
            if _QUOTE_MARKS.match(lines[at]) or (kept and _ADDRESS.search(kept[-1]) and kept[-1].endswith(":")):
                _drop_attribution(kept, is_first=True)
            following = next((each for each in _lines_from(lines, after) if each.strip()), "")
            # The rest is earlier mail, with three exceptions. Inline answers may follow if it has quote marks. It is
            # the message itself if no text came before. A report, such as a bounce, indents headers and then continues.
            goes_on = not envelope.is_reply and _indent(following) < _indent(line)
            if has_text and not (forwards or goes_on or _QUOTE_MARKS.match(following)):
                return earlier + _without_signatures(kept) + _tagged_answers(lines, after, envelope, tags)
            earlier += [*_without_signatures(kept), ""]
            kept, end = [], after
        else:
            has_text = has_text or (any(map(str.isalpha, line)) and not _RULE.match(line))
            kept.append(line)
        at = end
    return earlier + _without_signatures(kept)


def _normalize_quote_marks(lines: list[str], envelope: Envelope, own_tags: set[str]) -> list[str]:
    """Replace the quote marks `|` and `Kim>` at the start of a reply's lines with `>`.

    Bars count only if the message's first quotation has them. A name must be a recipient's, occur in an attribution, or
    be two initials, so that a prompt such as `SQL>` stays. Lines marked with one of the sender's `own_tags` are
    answers, and stay too.
    """
    marked = (pair for pair in zip(["", *lines], lines) if _QUOTE_MARKS.match(pair[1]) or _BAR_MARK.match(pair[1]))
    above, first = next(marked, ("", ""))
    has_bars = _BAR_MARK.match(first) and above.rstrip()[-1:] in ("", ":", "：")  # A wrapped line may begin with one.
    names, usual = set(envelope.recipients), []
    for line in lines:
        found = _BAR_MARK.match(line) if has_bars else None
        if (named := _NAME_MARK.match(line)) and named[1][0].isupper():
            is_known = named[1].lower() in names or (len(named[1]) == 2 and named[1].isupper())
            found = named if is_known and named[1].lower() not in own_tags else None
        elif len(line) <= _LONGEST_MARK and _is_attribution(line.strip()):
            words = [word.lower() for word in _NAME.findall(line) if word[0].isupper()]
            names.update(words, (_initials(words[at : at + 3]) for at in range(len(words))))
        usual.append(f">{line[found.end() :]}" if found else line)
    return usual


def _is_attribution(line: str) -> bool:
    """Return whether a line may introduce a quotation, as `Ann wrote:` does. Emacs starts such lines with `>>>>>`."""
    is_signed = _ADDRESS.search(line) or _DATE.search(line) or len(line.split()) <= _MOST_WORDS_OF_A_BARE_ATTRIBUTION
    return line.startswith(">>>>> ") or (line.endswith(":") and bool(is_signed))


def _initials(names: list[str]) -> str:
    return "".join(name[0] for name in names)


def _normalize_name(name: str) -> str:
    """Normalise a name for comparison: its words in lower case, separated by single spaces."""
    return " ".join(_NAME.findall(name.lower()))


def _sender_tags(sender: str) -> set[str]:
    """Return the lower-case names and initials with which a sender may mark inline answers.

    `sender` is the `From` header, in which the family name may come first or last.
    """
    names = _normalize_name(sender.partition("@")[0].rsplit("<", 1)[0]).split()
    tags = {*names}
    for order in (names, names[1:] + names[:1], names[-1:] + names[:-1]):
        tags |= {" ".join(order), _initials(order), _initials(order[:1] + order[-1:])}
    return {tag for tag in tags if len(tag) > 1}


def _tagged_answers(lines: list[str], start: int, envelope: Envelope, tags: set[str]) -> list[str]:
    """Return the lines that the sender typed into an earlier message without quote marks, as Outlook's users do.

    The search begins at line `start`. Each answer runs from one of the sender's `tags`, as in `[Ann]`, to the end of
    its paragraph.
    """
    answers: list[str] = []
    is_answer = False
    for at in range(start, len(lines)):
        line = lines[at]
        if _end_of_quoted_header(lines, at, envelope):  # Answers in still older messages are not new.
            break
        tag = next((each for each in _ANSWER_TAG.finditer(line) if _normalize_name(each[1] or each[2]) in tags), None)
        if tag:
            answers.append("")
            line = line[tag.end() :].lstrip()
        if is_answer := bool(tag or (is_answer and line.strip() and not _LIST_ITEM.match(line))):
            answers.append(line)
    return answers


def _indent(line: str) -> int:
    """Count the white-space characters at the start of a line."""
    return len(line) - len(line.lstrip())


def _lines_from(lines: list[str], start: int) -> Iterator[str]:
    """Iterate over the lines from index `start` on, without copying the list."""
    return map(lines.__getitem__, range(start, len(lines)))


def _end_of_quotation(lines: list[str], at: int) -> int:
    """Return the index of the first line from `at` on that is neither blank nor quoted, or `len(lines)`."""
    while at < len(lines) and (_QUOTE_MARKS.match(lines[at]) or not lines[at].strip()):
        at += 1
    return at


def _end_of_quoted_header(lines: list[str], at: int, envelope: Envelope) -> int | None:
    """Return the index after an earlier message's header that starts at line `at`, or None if none starts there.

    The header may be an `Original Message` line, an attribution with an address and a date, or a block of fields.
    """
    line = lines[at].strip()
    if _ORIGINAL_MARK.match(line):
        return _parse_fields(lines, at + 1)[1]
    if len(line) <= _LONGEST_MARK and "<" in line and _ADDRESS.search(line) and _DATE.search(line):
        is_wrapped = at > 0 and _may_start_attribution(
            lines[at - 1]
        )  # It is then dropped whole, with the quotation after it.
        if line.startswith("---") or (line.endswith((":", "：")) and _TIME.search(line) and not is_wrapped):
            return at + 1
    # A block of fields is parsed only from its first lines, so that a long one is not parsed again for every line.
    if at >= _FEWEST_FIELDS and all(map(_FIELD.match, lines[at - _FEWEST_FIELDS : at])):
        return None
    fields, end = _parse_fields(lines, at)
    return end if _are_headers(fields, lines[max(0, at - 2) : at], envelope) else None


def _parse_fields(lines: list[str], at: int) -> tuple[list[tuple[str, str]], int]:
    """Parse the `Label: value` lines from index `at` on. Return the (label, value) pairs and the index after them."""
    fields: list[tuple[str, str]] = []
    end = at
    for place in range(at, min(len(lines), at + _MOST_LINES_OF_A_HEADING)):
        if found := _FIELD.match(lines[place]):
            if fields and _ADDRESS.search(lines[end]) and end < place:
                fields[-1] = (fields[-1][0], f"{fields[-1][1]} {lines[end].strip()}")
            fields.append((found[1], lines[place][found.end() :].strip()))
            end = place + 1
        elif not (fields and lines[place].strip()) or place - end >= _MOST_LINES_OF_A_FIELD:
            break
        elif len(fields) >= _FEWEST_FIELDS and not _ADDRESS.search(lines[place]) and place > end:
            break  # The body may follow with no blank line.
    return fields, end


def _are_headers(fields: list[tuple[str, str]], above: list[str], envelope: Envelope) -> bool:
    """Return whether `fields` are an earlier email's headers, and not others such as an invitation's time and place.

    They need a date and several clues, such as an address, the same subject, or a separator in the lines `above`.
    """
    if len(fields) < _FEWEST_FIELDS or not any(_DATE.search(value) for _, value in fields[1:]):
        return False
    values, topic = [value for _, value in fields], _topic(envelope.subject)
    clues = (
        envelope.is_reply or _FORWARD_PREFIX.match(envelope.subject),
        len(fields) > _FEWEST_FIELDS,
        any(map(_RULE.match, above)),
        fields[0][0].lower() == "from",
        _ADDRESS.search(values[0]),
        any(map(_ADDRESS.search, values[1:])) and _ADDRESS.search(values[0]),
        not envelope.recipients.isdisjoint(re.split(r"[\s<>\[\]:;,\"']", values[0].lower())),
        topic and topic in map(_topic, values),
    )
    return sum(map(bool, clues)) >= _CLUES_NEEDED


def _topic(subject: str) -> str:
    """Return a subject in lower case, without prefixes such as `Re:` and `[list]`."""
    return " ".join(_PREFIXES.sub("", subject, count=1).casefold().split())


def _drop_blank_end(lines: list[str]) -> None:
    """Remove trailing blank lines, in place."""
    while lines and not lines[-1].strip():
        lines.pop()


def _drop_separator(lines: list[str]) -> None:
    """Remove trailing blank lines and a final separator such as `-----Original Message-----`, in place."""
    _drop_blank_end(lines)
    if lines and _RULE.match(lines[-1]):
        lines.pop()


def _drop_attribution(lines: list[str], is_first: bool) -> None:
    """Remove a final attribution such as `On 3 May 2021, Ann wrote:`, which may be wrapped, in place.

    An ordinary sentence that ends in a colon stays. With `is_first`, for a message's first quotation, a short line with
    a colon is enough.
    """
    _drop_blank_end(lines)
    if not lines or len(lines[-1]) > _LONGEST_MARK:
        return
    count = 1
    while count < min(len(lines), _MOST_LINES_OF_AN_ATTRIBUTION) and _may_start_attribution(lines[-count - 1]):
        count += 1
    text = " ".join(lines[-count:]).rstrip()
    has_address, has_date = _ADDRESS.search(text), _DATE.search(text)
    is_bare = is_first and len(text.split()) <= _MOST_WORDS_OF_A_BARE_ATTRIBUTION
    is_signed = has_address or (has_date and (is_first or _TIME.search(text)))
    if (has_address and has_date) or (text.endswith((":", "：")) and (is_signed or is_bare)):
        del lines[-count:]


def _may_start_attribution(line: str) -> bool:
    """Return whether a line may be the start of a wrapped attribution: it has a date or address, and no full stop."""
    line = line.rstrip()
    is_marked = len(line) <= _LONGEST_MARK and (_DATE.search(line) or _ADDRESS.search(line) or line.endswith("<"))
    return bool(is_marked) and not _FULL_STOP.search(line)


def _without_signatures(lines: list[str]) -> list[str]:
    """Return the lines before the signature separator `--`. A separator with a long text after it is ignored."""
    end, below = len(lines), 0
    for at in reversed(range(len(lines))):
        if lines[at].rstrip() == "--" and below <= _LONGEST_SIGNATURE:
            end = at
        below += bool(lines[at].strip()) * (1 + len(lines[at]) // _WIDTH_OF_A_LINE)
    return lines[:end]
