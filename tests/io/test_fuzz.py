"""Each parser, given damaged copies of a good file, either reads it or raises a LexigraftError."""

import contextlib
import io
import pickle
import random
import struct
import tracemalloc

import numpy as np
import pyarrow
import pytest
from synthetic import conllu

import lexigraft
from lexigraft.baselines.liwc import read_liwc
from lexigraft.compat import Word2Vec
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.evaluation.documents import read_documents
from lexigraft.evaluation.questions import read_questions
from lexigraft.evaluation.tasks.analogies import read_analogies
from lexigraft.io.sentence_pairs import read_sentence_pairs
from lexigraft.io.word_pairs import read_word_pairs
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.runs.recipe import load_recipe
from lexigraft.studies.plan import load_plan
from lexigraft.vectors.formats.fasttext import write_fasttext
from lexigraft.vectors.spelling import HashedSpelling

PIECES = [
    *(bytes([byte]) for byte in b" \t\n\r\0,;:|\"'#%[]{}<>&*-.0\\\xff\xc3"),
    *(
        b"nan",
        b"1e999",
        b"-1",
        b"999999999999",
        b"\n\n",
        b", ",
        b": ",
        "²".encode(),
        "\u2028".encode(),
        b"\xef\xbb\xbf",
    ),
]


def passages(path):
    return list(Inputs(path, CorpusSettings()).documents())


def npz():
    stream = io.BytesIO()
    np.savez(stream, words=["a", "b"], vectors=np.eye(2))
    return stream.getvalue()


def fasttext_model():
    vectors, stream = lexigraft.Vectors(["ab", "c"], np.eye(2)), io.BytesIO()
    vectors.own_ngrams = HashedSpelling(np.ones((3, 2), np.float32).view(np.uint8), 3, 6)
    write_fasttext(vectors, stream)
    return stream.getvalue()


def gensims_model():
    wv = {"index_to_key": ["a", "b"], "vector_size": 2, "vectors": np.eye(2), "expandos": {"count": np.array([5, 6])}}
    wv, settings = (pickle.dumps(each, 2)[2:-1] for each in (wv, {"window": 3}))
    keyed = b"cgensim.models.keyedvectors\nKeyedVectors\n)\x81" + wv + b"b"
    return b"\x80\x02cgensim.models.word2vec\nWord2Vec\n)\x81" + settings + b"Vwv\n" + keyed + b"sb."


def dictionary(path):
    """A dictd file gets its other half beside it."""
    for name, content in DICTD.items():
        if path.suffix in (".index", ".dict") and path.suffix != name:
            path.with_suffix(name).write_bytes(content)
    return Knowledge("de", dictionary=str(path)).open_dictionary()


DICTD = {".index": b"hund\tA\tT\ngift\tT\tM\n", ".dict": b"Hund /hunt/\ndog <n>\nGift\npoison\n"}
SEEDS = {
    "first.index": (dictionary, DICTD[".index"]),
    "second.dict": (dictionary, DICTD[".dict"]),
    "bilingual.csv": (dictionary, b'No,German,English\n1,Hund,"dog, hound (old)"\n2,laufen,to run\n'),
    "glosses.jsonl": (
        dictionary,
        b'{"word":"Hund","lang_code":"de","senses":[{"glosses":["dog"]}],"forms":[{"form":"x"}]}\n',
    ),
    "text.vec": (lexigraft.load_vectors, b"3 2\na 1 2\nnew york 3.5 4e-1\nc 5 6\n"),
    "glove.txt": (lexigraft.load_vectors, b"a 1 2\nb 3 4\n"),
    "binary.bin": (lexigraft.load_vectors, b"2 2\na " + struct.pack("2f", 1, 2) + b"\nb " + struct.pack("2f", 3, 4)),
    "arrays.npz": (lexigraft.load_vectors, npz()),
    "model.bin": (lexigraft.load_vectors, fasttext_model()),
    "gensim.kv": (lexigraft.load_vectors, gensims_model()),
    "gensim.model": (Word2Vec.load, gensims_model()),
    "headed.csv": (read_questions, b"id,word,answer,distractor1\n1,big,large,red\n2,car,auto,sea\n"),
    "tabbed.txt": (read_documents, b"x y\ta\nz w\ta\nv u\tb\nt s\tb\n"),
    "plus.conllup": (passages, b"# global.columns = FORM HEAD\na\t2\nb\t0\n"),
    "printed.csv": (passages, b"id,text\n1,\"['a', 'b\\n']\"\n"),
    "pairs.csv": (read_word_pairs, b'Title\nword1;word2;score\n"a";b;1,5\nc;d;2\n'),
    "pairs.tsv": (read_word_pairs, b"a\tb\tV\t1.5\tNONE\nc\td\tV\t2\tNONE\n"),
    "sentences.csv": (read_sentence_pairs, b'id,sentence1,sentence2,score\n1,"a, b",c d,1.5\n2,e f,g h,3\n'),
    "analogies.txt": (read_analogies, b": gram1\na b c d\ne f g h\n"),
    "questions.txt": (read_questions, b"big large red old 1\ncar sea auto b\n"),
    "documents.csv": (read_documents, b'label,text\na,"x, y"\na,z\nb,"two\nlines"\nb,w\n'),
    "documents.jsonl": (
        read_documents,
        b'{"label": 1, "text": "x"}\n{"label": 1, "text": "z"}\n{"label": 2, "text": "y"}\n',
    ),
    "lists.txt": (
        lexigraft.load_lexicon,
        b"# lexigraft-lexicon 1\n[synonyms noun]\na b c\n[antonyms]\nd e\n[forms]\nf g\n",
    ),
    "table.csv": (lexigraft.load_lexicon, b"word,other,relation\na,b,synonym\nc,d,antonym\n"),
    "thesaurus.dat": (lexigraft.load_lexicon, b"UTF-8\nbig|1\n(adj)|large|small (antonym)\n"),
    "ppdb.txt": (lexigraft.load_lexicon, b"[NN] ||| car ||| auto ||| p=1 ||| 0-0\n"),
    "usf.txt": (lexigraft.load_lexicon, b"<pre>\nCUE, TARGET, NORMED?\nCAT, DOG, YES\n"),
    "liwc.dic": (read_liwc, b"%\n1\tgood\n2\tbad\n%\nhapp*\t1\nkind\t<of>2/1\n"),
    "trees.conllu": (passages, ("# sent_id = 1\n" + conllu([("a", "X", 2, "dep"), ("b", "X", 0, "root")])).encode()),
    "text.jsonl": (passages, b'{"text": "a b"}\n{"text": ["c", "d"]}\n'),
    "text.csv": (passages, b'id,text\n1,"a, b"\n2,c\n'),
    "bnc.xml": (passages, b'<bncDoc><wtext><s><w c5="X">a </w><c>.</c></s></wtext></bncDoc>'),
    "dump.xml": (passages, b"<mediawiki><page><ns>0</ns><text>a [[b|c]] &amp; {{d}}</text></page></mediawiki>"),
    "terms.obo": (
        lexigraft.load_lexicon,
        b'format-version: 1.2\n\n[Term]\nid: A:1\nname: a b\nsynonym: "c" EXACT []\nis_a: A:2\n',
    ),
    "terms.ttl": (
        lexigraft.load_lexicon,
        b'@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n<a> s:prefLabel "a"@en ; s:altLabel "b", """c""" .\n',
    ),
    "solr.txt": (lexigraft.load_lexicon, b"# note\na, b c, d|0.8\ne\\,f => g, h\n"),
    "sheet.csv": (
        lexigraft.load_lexicon,
        b'Title\n\nTerm;Synonyms;Antonyms;accept\na;"b, c (d, e)";f;yes\ng;h|i;;no\n',
    ),
    "wn.tab": (lexigraft.load_lexicon, b"# W\teng\tu\tl\n00001740-n\teng:lemma\ta\n00001740-n\teng:lemma\tb\n"),
    "terms.json": (lexigraft.load_lexicon, b'{"a": ["b", "c"], "d": ["e"]}'),
    "kaikki.jsonl": (
        lexigraft.load_lexicon,
        b'{"word": "a", "lang_code": "en", "synonyms": [{"word": "b"}], "senses": [{"glosses": ["c d"]}]}\n',
    ),
    "wrapped.txt": (passages, b"Some words that are wrapped at the informa-\ntion line.\n\nAnd more.\n"),
    "wiki_00": (passages, b'<doc id="1" title="A">\na &amp; <b>c</b>\n</doc>\n'),
    "array.json": (passages, b'[{"_id": 1, "text": "a b", "year": 2}, {"text": "c"}]'),
    "page.html": (
        passages,
        b"<html><head><meta charset=utf-8><title>t</title></head><nav><a>x</a></nav><p>a <b>b</b></p>",
    ),
    "notes.md": (passages, b"---\ntitle: a\n---\n# H\n\n*a* [b](c)\n\n```\nd\n```\n"),
    "film.srt": (passages, b"1\n00:00:01,000 --> 00:00:02,000\n<i>a</i> b\n\n2\n00:00:03,000 --> 00:00:04,000\nc.\n"),
    "letter.rtf": (passages, b"{\\rtf1\\ansi\\ansicpg1252{\\fonttbl{\\f0 T;}} a caf\\'e9 \\u233? b\\par}"),
    "letter.eml": (
        passages,
        b"From: A <a@b.c>\nSubject: =?utf-8?q?s?=\nDate: Mon, 1 Jan 2001 10:00:00 +0000\n"
        b"Content-Type: text/plain; charset=utf-8\n\na b\n> c\n",
    ),
    "meeting.vtt": (
        passages,
        b"WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:02.000\n<v A>a<00:01.500><c> b</c>\n\n"
        b"1:00:02.0 --> 1:00:03.0\nB: &amp;\n",
    ),
    "song.ass": (
        passages,
        b"[Script Info]\nFormat: Start, End, Effect, Text\nDialogue: 0:00:01.00,0:00:02.00,,{\\p1}m 0{\\p0}a\\Nb\n",
    ),
    "text.zst": (passages, pyarrow.compress(b"a b a b a b a b\n" * 9, "zstd", asbytes=True)),
    "parts.eml": (
        passages,
        b"Subject: Re: =?gb2312?b?1uw=?=\nContent-Type: multipart/mixed; boundary*=utf-8''B\n\n"
        b"--B\nContent-Type: text/plain; format=flowed; charset=latin1\nContent-Transfer-Encoding: quoted-printable\n\n"
        b"a=E9 \nb\n\nFrom: <a@b.c>\nSent: 10:15\nTo: d\n\n> c\n"
        b"--B\nContent-Type: text/html\n\n<pre>a\nb</pre><blockquote>c<br></blockquote>\n"
        b"--B\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\nVG86IGEKCmIK\n--B--\n",
    ),
    "box.mbox": (
        passages,
        b"From a Mon Jan 1\nFrom: a@b.c\nSubject: s\n\na b\n\nFrom b Mon Jan 1\nFrom: b@b.c\nSubject: t\n\nc\n",
    ),
    "recipe.yaml": (
        load_recipe,
        b"extends: default\nseed: 1\nmodel: {dim: 10}\ndata:\n  lexicon: [a]\nspecialize:\n- method: graft\n",
    ),
    "study.yaml": (
        lambda path: load_plan(path, {}),
        b"seeds: [1]\nruns:\n- recipe: best\n  grid: {model.dim: [5]}\ncontrol: best\n",
    ),
}


def damaged(data, generator):
    for _ in range(generator.randint(1, 3)):
        start = generator.randrange(len(data) + 1)
        stop = start + generator.choice([0, 0, 1, 1, 3, 10, len(data)])
        data = data[:start] + generator.choice([b"", data[:8], *PIECES]) + data[stop:]
    return data


@pytest.mark.parametrize("name", SEEDS)
def test_damage_gives_only_clear_errors(write, name):
    read, good = SEEDS[name]
    read(write(name, good))
    generator = random.Random(name)
    tracemalloc.start()
    try:
        for _ in range(40 if name.endswith((".yaml", ".ttl")) else 120):
            with contextlib.suppress(lexigraft.LexigraftError):
                read(write(name, damaged(good, generator)))
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("thesaurus.dat", b"UT-1-8\nbig|1\n\\"),
        ("arrays.npz", npz().replace(b"PK\x01\x02-\x03-", b"PK\x01\x02-\x03}")),
        ("arrays.npz", npz().replace(b"PK\x01\x02-\x03-\x00\x00\x00\x00", b"PK\x01\x02-\x03-\x00\x00\x00\x63")),
        ("lists.txt", b"# \nlexigraft-lexicon 1\n[synonyms]\na b\n"),
    ],
    ids=["a row of empty cells", "an unknown version of zip", "unknown compression", "a late version"],
)
def test_rare_damage_is_refused(write, name, data):
    with pytest.raises(lexigraft.LexigraftError, match=name):
        SEEDS[name][0](write(name, data))
