"""Fits the weights of inferred reply links: python -m benchmarks.fit_reply_links DATA/chat/train.csv"""

import argparse
import json
import re

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import logsumexp

from ingest.chats import read_chats
from lexicons.cues import ChatLexicon
from ranking.discussions.bands import DISTANCE, REACH, empty_band
from ranking.discussions.evidence import ParsedChat
from ranking.discussions.features import reply_features, start_features
from ranking.discussions.links import WEIGHTS_FILE, Link, find_threads, given_parents, with_given
from ranking.discussions.names import Roster
from ranking.discussions.utterances import Utterance

CREDIT = "Fitted on the Ubuntu IRC corpus annotated by Kummerfeld et al. (ACL 2019), CC BY 4.0."
LEXICON = ChatLexicon(["en"])
PENALTY = 1.0


def load(path):
    return [[Utterance(*line) for line in chat] for chat in read_chats(path).values()]


def without_names(lines):
    """The chat as it would be if nobody named anybody, which is nearer to a WhatsApp group."""
    roster = Roster((line.speaker for line in lines), LEXICON.fillers)

    def strip(text):
        for mention in reversed(roster.mentions(text)):
            if mention.sure:
                text = text[: mention.start] + text[mention.end :].lstrip(":, ")
        return text

    return [line._replace(text=strip(line.text)) for line in lines]


def quieter(lines):
    """The annotated threads dealt into four chats, so that few run at once, as in a small group."""
    given = given_parents(lines)
    links = [Link(at, at, False, 1) for at in range(len(lines))]
    threads = [thread for thread in find_threads(links, given) if any(at in given for at in thread)]
    hands = [sorted(at for thread in threads[first::4] for at in thread) for first in range(4)]
    return [[lines[at] for at in hand] for hand in hands if hand]


def examples(lines):
    """Feature names; a row of features for each choice of each annotated line; right and possible choices."""
    chat, given = ParsedChat(lines, LEXICON), given_parents(lines)
    right = with_given(empty_band(len(lines)), given) > 0
    kept = np.flatnonzero(right.any(axis=0))
    bands = {("start", name): values * (DISTANCE == 0) for name, values in start_features(chat)}
    bands |= {("reply", name): values * (DISTANCE > 0) for name, values in reply_features(chat)}
    columns = [np.broadcast_to(band, right.shape)[:, kept].T.ravel() for band in bands.values()]
    rows = sparse.csr_array(np.array(columns, np.float32).T)
    return list(bands), rows, right[:, kept].T, (kept >= DISTANCE).T


def fit(chats):
    names, rows, right, possible = zip(*map(examples, chats), strict=True)
    rows, right, possible = sparse.vstack(rows).astype(float), np.vstack(right), np.vstack(possible)
    # Rare features take longer steps, or the fit needs hundreds more of them.
    scale = 1 / np.sqrt(rows.power(2).sum(axis=0) / len(right) + 0.02)

    def loss(scaled):
        weights = scaled * scale
        scores = np.where(possible, (rows @ weights).reshape(-1, REACH + 1), -np.inf)
        probabilities = np.exp(scores - logsumexp(scores, axis=1, keepdims=True))
        on_right = (probabilities * right).sum(axis=1, keepdims=True) + 1e-300
        slope = rows.T @ (probabilities - probabilities * right / on_right).ravel() + PENALTY * weights
        return PENALTY * weights @ weights / 2 - np.log(on_right).sum(), slope * scale

    found = minimize(
        loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 90, "maxcor": 30}
    )
    return dict(zip(names[0], found.x * scale, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    chats = load(parser.parse_args().train)
    quiet = [part for chat in chats for part in quieter(chat)]
    named, unnamed = fit(chats + quiet[::2]), fit(map(without_names, chats[::2] + quiet))
    weights = {"credit": CREDIT, "start": {}, "reply": {}}
    for (kind, name), weight in named.items():
        weights[kind][name] = [round(weight, 3), round(unnamed[kind, name], 3)]
    text = re.sub(r"\[\s+(\S+)\s+(\S+)\s+\]", r"[\1 \2]", json.dumps(weights, indent=2))
    WEIGHTS_FILE.write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
