"""Random documents of about 200 characters, in English or in mixed scripts."""

from collections.abc import Callable

import numpy as np

from ortops.schemas.nodes import Array

_FUNCTION_WORDS = """the of and to a in is that it was for on with as I at by this from but not are
you we they have had be or an were which there one all their would will more when so if out up"""
_SYLLABLES = """ing er con re ter ly tion de pro ment al com ex per ent in sta ble ver ty or ness
ca un light house work man day land st ch play ro mar ket sh ow field line book ate ry ed es"""
_ENDINGS = [" ", ", ", ". ", "'s ", "? ", " - ", " 2024 ", " (", ") "]
_ENDING_SHARES = [0.84, 0.06, 0.05, 0.01, 0.01, 0.01, 0.01, 0.005, 0.005]
#: Letters, the longest word, and what goes between words.
_SCRIPTS = [
    ("абвгдежзиклмнопрстуыя", 10, " "),
    ("αβγδεηθικλμνοπρστω", 9, " "),
    ("ابتجحدرسعفقكلمنهوي", 7, " "),
    ("कगजतदनपबमयरलवसहािीुेो्", 7, " "),
    ("".join(map(chr, range(0x4E00, 0x9000, 7))), 14, "。"),
    ("あいうかがきくこしたてとなにのはまるをんアスト日本語", 16, "、"),
    ("".join(map(chr, range(0xAC00, 0xD700, 28))), 4, " "),
    ("abcdeéèfgilmnoörstuüñ", 9, " "),
    ("😀😂🎉👍🔥🙏", 2, " "),
]


def _english_words() -> list[str]:
    rng, syllables = np.random.default_rng(0), _SYLLABLES.split()
    made = ("".join(rng.choice(syllables, rng.integers(2, 4))) for _ in range(30_000))
    return list(dict.fromkeys([*_FUNCTION_WORDS.split(), *made]))


#: The most common first.
WORDS = _english_words()


def _english(rng: np.random.Generator, count: int) -> str:
    ranks = (len(WORDS) ** rng.random(count)).astype(int) - 1
    endings = rng.choice(_ENDINGS, count, p=_ENDING_SHARES)
    text = "".join(WORDS[rank] + ending for rank, ending in zip(ranks, endings, strict=True))
    return ". ".join(sentence.capitalize() for sentence in text.split(". "))


def _phrase(rng: np.random.Generator) -> str:
    if rng.random() < 0.25:
        return _english(rng, int(rng.integers(2, 9)))
    letters, longest, gap = _SCRIPTS[rng.integers(len(_SCRIPTS))]
    lengths = rng.integers(1, longest + 1, rng.integers(2, 9))
    return "".join(
        "".join(letters[i] for i in rng.integers(0, len(letters), n)) + gap for n in lengths
    )


def _batch(document: Callable[[], str], size: int) -> Array:
    return np.array([document().encode() for _ in range(size)], object)


def english(rng: np.random.Generator, size: int) -> Array:
    return _batch(lambda: _english(rng, int(rng.integers(10, 65))), size)


def mixed(rng: np.random.Generator, size: int) -> Array:
    return _batch(lambda: "".join(_phrase(rng) for _ in range(rng.integers(3, 12))), size)


LANGUAGES = {"English": english, "mixed scripts": mixed}
