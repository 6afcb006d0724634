"""Add a user, and print a generated password and API token."""

import argparse
import json

USES_DATABASE = True
ROLES = ["admin", "supervisor", "expert", "analyst", "viewer", "partner"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("username")
    parser.add_argument("--name", default="", help="the full name, which pages show")
    parser.add_argument("--role", required=True, choices=ROLES)
    parser.add_argument(
        "--categories",
        default="",
        metavar="A,B",
        help="limit the user to these; it is the only way into a restricted category",
    )
    parser.add_argument("--team", default="", help="a department or, for a partner, the agency")
    parser.add_argument("--json", action="store_true", help='print {"password": …, "token": …}')


def run(options: argparse.Namespace) -> None:
    from triage.accounts.tokens import issue_token
    from triage.categories.catalogue import find_categories
    from triage.governance.team.staff import add_user

    categories = find_categories([name for name in options.categories.split(",") if name.strip()])
    user, password = add_user(
        None, options.username, options.role, categories, team_name=options.team, full_name=options.name
    )
    token = issue_token(user, "add_user")
    if options.json:
        print(json.dumps({"password": password, "token": token}))
    else:
        print(f"Username:  {user.username}\nPassword:  {password}\nAPI token: {token}")
