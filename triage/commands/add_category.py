"""Add a category."""

import argparse

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument("--parent", default="", help="the category to put it under")
    parser.add_argument("--definition", default="", help="what belongs in it, for those who code messages")
    parser.add_argument("--kind", choices=["cases", "count"], default="", help="count: a yes opens no case")
    parser.add_argument(
        "--restricted",
        action="store_true",
        help="hide its messages from all but cleared staff; this also restricts an existing category",
    )


def run(options: argparse.Namespace) -> None:
    from ingest.tables.kinds import Code
    from triage.categories.catalogue import category_named
    from triage.setup.workbench.schemes import import_scheme

    name = " ".join(options.name.split())
    code = Code(name, options.parent, options.definition, options.kind, options.restricted)
    import_scheme(None, [code])
    if category := category_named(name):
        print(f"Category {category.slug} is ready" + (", restricted." if category.restricted else "."))
