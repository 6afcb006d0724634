"""Seeded misspellings, so that text is fresh and caches get no more help than in real life."""

import random
import re
import string


def misspell(texts, share, seed=0):
    """The texts with about `share` of their words of four letters or more misspelt, each by one slip."""
    chance = random.Random(seed)

    def slip(found):
        word = found[0]
        if chance.random() >= share:
            return word
        at, letter = chance.randrange(1, len(word) - 1), chance.choice(string.ascii_lowercase)
        return chance.choice(
            [
                word[:at] + word[at + 1 :],
                word[:at] + word[at + 1] + word[at] + word[at + 2 :],
                word[:at] + letter + word[at + 1 :],
                word[:at] + letter + word[at:],
                word[:at] + word[at] + word[at:],
                word[0] + re.sub("[aeiou]", "", word[1:]),
            ]
        )

    return [re.sub(r"[^\W\d_]{4,}", slip, text) for text in texts]
