"""Add a category."""

import argparse

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument(
        "--restricted",
        action="store_true",
        help="hide its messages from all but cleared staff; this also restricts an existing category",
    )


def run(options: argparse.Namespace) -> None:
    from triage.categories.catalogue import ensure_category

    category = ensure_category(None, options.name, restricted=options.restricted)
    print(f"Category {category.slug} is ready" + (", restricted." if category.restricted else "."))
