"""Find the stretches of a group chat where people worked something out together."""

import argparse
import json
import sys

from lexicons.languages import language_codes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chat", metavar="CHAT", help="a chat table, or a WhatsApp export (.txt or .zip)")
    parser.add_argument("--json", action="store_true", help="print regions, links and threads as JSON")
    parser.add_argument("--topics", default="", metavar="WORDS", help="topic keywords, with commas between")
    parser.add_argument("--language", default="en", help="ISO 639 codes, with commas between (default: en)")
    parser.add_argument("--top", type=int, metavar="N", help="the best N regions of each chat")
    parser.add_argument("--max-length", type=int, metavar="LINES", help="the longest region (default: 30)")
    parser.add_argument("--anonymise", action="store_true", help="hide speakers' names and numbers")


def run(options: argparse.Namespace) -> None:
    from ingest.chats import read_chats
    from ingest.tables.writer import write_csv
    from ranking.discussions.analysis import DEFAULT_LENGTH, MAX_LINES, analyse
    from ranking.discussions.names import anonymise
    from ranking.discussions.utterances import Utterance

    languages = language_codes(options.language)
    topics = [topic.strip() for topic in options.topics.split(",") if topic.strip()]
    max_length = DEFAULT_LENGTH if options.max_length is None else options.max_length
    result: dict[str, list[dict[str, object]]] = {"regions": [], "links": [], "threads": []}
    rows = []
    for name, chat in read_chats(options.chat, MAX_LINES).items():
        lines = [Utterance(*line) for line in chat]
        found = analyse(lines, topics, languages=languages, max_length=max_length, top=options.top)
        if options.anonymise:
            lines = anonymise(lines, languages)
        ids = [line.id for line in lines]
        where = {"chat": name} if name else {}
        for start, end, score in found.regions:
            result["regions"].append(
                {**where, "start": ids[start], "end": ids[end], "score": round(score, 4)}
            )
            speakers = "; ".join(dict.fromkeys(line.speaker for line in lines[start : end + 1]))
            rows.append(
                [name, ids[start], ids[end], round(score, 4), end - start + 1, speakers, lines[start].text]
            )
        result["links"] += [
            {**where, "id": ids[link.line], "parent": ids[link.parent]} for link in found.links
        ]
        result["threads"] += [{**where, "ids": [ids[line] for line in thread]} for thread in found.threads]
    if options.json:
        print(json.dumps(result))
    else:
        write_csv(sys.stdout, ["chat", "start", "end", "score", "lines", "speakers", "opening"], rows)
