"""Tells an English plural, which is the surest sign that a number counts something."""

import re

_IRREGULAR = """people men women children police staff personnel crew cattle sheep deer fish feet
    teeth mice geese oxen aircraft spacecraft craft youth livestock poultry offspring data criteria
    bacteria larvae fungi nuclei alumni media clergy infantry cavalry folk"""
_NOT_PLURAL = """as is was has its his hers ours yours theirs this thus us plus minus less unless
    yes does says gets seems means remains perhaps always sometimes towards afterwards besides
    versus vs whereas across news gas bus ups"""
_IRREGULAR_PLURALS = frozenset(_IRREGULAR.split())
_LOOK_PLURAL = frozenset(_NOT_PLURAL.split())
_NEXT_WORD = re.compile(r"\+? ([A-Za-z]+)(?![-'’]\w)")


def is_plural(word: str) -> bool:
    """`word` is in lower case."""
    if word.endswith("s"):
        return len(word) > 2 and word not in _LOOK_PLURAL and not word.endswith(("ss", "us", "is"))
    return word in _IRREGULAR_PLURALS or word.endswith(("smen", "rmen", "women", "children"))


def is_plural_at(text: str, at: int) -> bool:
    """Whether a space and a plural follow `at`."""
    word = _NEXT_WORD.match(text, at)
    return bool(word and is_plural(word[1].lower()))
