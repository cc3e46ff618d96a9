"""Text as plain words, and the small word classes of English that the rules build on."""

import functools
import re
import unicodedata


def word_class(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = word_class("the a an")
DETERMINERS = ARTICLES | word_class(
    "this that these those my your our his her their some any all both each every another either"
)
PRONOUNS = word_class("it them this that these those")
ALL = word_class("all both every each everything them these those two three four")
OTHER = word_class("other another remaining else")
# Nouns that stand for any object.
GENERIC = word_class("one thing object item stuff something anything everything whatever whichever")
PREPOSITIONS = word_class(
    "of to for with from in on at about into onto by as like under over towards toward off"
)
RELATIVES = word_class("that which who where what you i we people used made")
SUBJECTS = word_class("i we you he she they it there someone somebody everyone nobody people")
AUXILIARIES = word_class(
    "am is are was were do does did have has had can could will would shall should may might must"
)
WH_WORDS = word_class("what which who whom whose where when why how")
NEGATIONS = word_class("not never no nor neither without except instead stop quit avoid nothing")
FUNCTION_WORDS = (
    DETERMINERS | PREPOSITIONS | SUBJECTS | AUXILIARIES | NEGATIONS | {"me", "us", "or"}
)
COLOURS = word_class(
    "red orange yellow green blue purple violet pink brown black white grey gold silver"
)

_REVERSED = {"me": "you", "my": "your", "you": "me", "your": "my"}
_SPELLINGS = {
    r"\bcan ?not\b|\bcan'?t\b": "can not",
    r"\bwon'?t\b": "will not",
    r"\b(do|does|did|is|are|was|were|could|would|should|must|need|have|has|had)n'?t\b": r"\1 not",
    r"\b(what|where|who|that|it|there|here|how|he|she)'s\b|\b(what|where|that)s\b": r"\1\2 is",
    r"\blet'?s\b": "let us",
    r"'m\b": " am",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'d\b": " would",
    r"'ll\b": " will",
    r"'s\b": "",
    r"\bgimme\b": "give me",
    r"\bwanna\b": "want to",
    r"\bgray\b": "grey",
    r"\b(left|right)[- ]?most\b": r"\1most",
}


@functools.lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """Lower case, without accents or contractions. Punctuation stays, set off by spaces."""
    text = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    text = "".join(each for each in text if not unicodedata.combining(each))
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    return " ".join(re.findall(r"[^\W_]+|[.,;:!?]", re.sub(r" [-–]+ |—", ",", text)))


def words_of(text: str) -> list[str]:
    return [word for word in plain(text).split() if word.isalnum()]


@functools.lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """The same for a noun's singular and its plural; not always a word."""
    if len(word) < 4 or word.endswith("ss"):
        return word
    word = re.sub(r"(?<=[sxzho])es$|s$", "", word)
    word = re.sub(r"(?<=[sxzho])e$", "", word)
    word = re.sub(r"(?:ve|fe)$", "f", word)
    return re.sub(r"(?:ie|(?<![aeiou])y)$", "i", word)


def without_opening(opening: re.Pattern[str], text: str) -> str:
    match = opening.match(text)
    return text[match.end() :] if match else text


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it keeps the capitals of a name."""
    return text[:1].upper() + text[1:]


def turned_round(text: str) -> str:
    """The user's words in the robot's mouth: "on my left" is "on your left"."""
    return re.sub(r"\b(?:me|my|your?)\b", lambda word: _REVERSED[word[0]], text)


def listed(names: list[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def plural(name: str) -> str:
    head, of, rest = name.partition(" of ")
    if not head.endswith("s") or head.endswith("ss"):
        head = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(?<=[il])fe?$", "ve", head))
        head += "es" if re.search(r"(?:[sxz]|[cs]h|ato)$", head) else "s"
    return head + of + rest


def with_article(name: str) -> str:
    if name.endswith("s") and not name.endswith("ss"):
        return name
    return f"{'an' if name[:1].lower() in tuple('aeiou') else 'a'} {name}"
