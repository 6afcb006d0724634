"""Whether a message asks us to stop texting, or to start again. `data/consent.toml` has the phrases."""

import tomllib
from functools import cache
from importlib.resources import files

from lexicons.words import split_words


@cache
def phrase_lists() -> dict[str, dict[str, str]]:
    """By language, and then by role."""
    return tomllib.loads((files("lexicons") / "data/consent.toml").read_text("utf-8"))


class ConsentPhrases:
    def __init__(self, languages: tuple[str, ...]) -> None:
        lists = phrase_lists()
        self.roles: dict[tuple[str, ...], str] = {}
        # English always applies, since networks everywhere teach STOP. Of two roles, the later one holds.
        for role in ("links", "polite", "about", "verbs", "start", "alone", "stop", "request"):
            for language in {"en", *languages} & lists.keys():
                phrases = filter(None, map(split_words, lists[language].get(role, "").split(",")))
                self.roles |= dict.fromkeys(map(tuple, phrases), role)
        self.words = {word for phrase in self.roles for word in phrase}

    def opts_out(self, text: str) -> bool | None:
        """True for STOP, False for START, and None for any other message.

        >>> [phrases_in().opts_out(each) for each in ("Please stop texting me", "start", "stop him")]
        [True, False, None]
        """
        roles = self._roles_in(split_words(text))
        if roles == {"alone"}:
            return True
        roles.discard("polite")
        if "start" in roles:
            return False if roles == {"start"} else None
        is_about_texts = "about" in roles and not roles.isdisjoint({"stop", "alone", "verbs"})
        return True if roles == {"stop"} or "request" in roles or is_about_texts else None

    def _roles_in(self, words: list[str]) -> set[str]:
        """Empty unless the words are all our phrases. The longest phrase is taken first."""
        if not self.words.issuperset(words):
            return set()
        roles, rest = set(), tuple(words)
        while rest:
            length = next((size for size in range(len(rest), 0, -1) if rest[:size] in self.roles), 0)
            if not length:
                return set()
            roles.add(self.roles[rest[:length]])
            rest = rest[length:]
        return roles


@cache
def phrases_in(*languages: str) -> ConsentPhrases:
    return ConsentPhrases(languages)
