"""Add an SMS gateway, and print what to paste into it."""

import argparse
import json
import sys

from ingest.adapter_kinds import KINDS
from lexicons.errors import InputError

USES_DATABASE = True
SHORTEST_GOOD_SECRET = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument("--kind", required=True, help=", ".join(KINDS))
    parser.add_argument("--secret", default="", help="the gateway's signing secret (default: a new one)")
    parser.add_argument("--country", default="", help="of national numbers (default: the line's country)")
    parser.add_argument(
        "--option", action="append", default=[], metavar="NAME=VALUE", help="such as a login for sending"
    )
    parser.add_argument("--json", action="store_true", help='print {"url": …, "secret": …}')


def run(options: argparse.Namespace) -> None:
    from ingest.adapters.registry import adapter_for
    from ingest.gateways import add_gateway, url_to_paste
    from triage.accounts.audit import audit
    from triage.environment import PUBLIC_URL

    if not all("=" in option for option in options.option):
        raise InputError("Write each option as NAME=VALUE.")
    given = dict(option.split("=", 1) for option in options.option)
    gateway = add_gateway(options.name, options.kind.lower(), options.secret, given, country=options.country)
    audit(None, "gateway added", gateway.name)
    adapter, url = adapter_for(gateway), url_to_paste(gateway)
    if options.json:
        print(json.dumps({"url": url, "secret": gateway.secret}))
    else:
        for step, paste in adapter.instructions(url):
            print(step, *(f"    {line}" for line in paste.splitlines()), sep="\n")
    if adapter.signs and not options.secret:
        print(f"The secret must be the gateway's: {adapter.signing_secret}.", file=sys.stderr)
    if len(gateway.secret) < SHORTEST_GOOD_SECRET:
        print("This secret is short enough to guess.", file=sys.stderr)
    if not PUBLIC_URL:
        print("TRIAGE_PUBLIC_URL is not set, so the address is this machine's own.", file=sys.stderr)
