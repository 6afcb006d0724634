"""The `sms-triage` command."""

import argparse
import os
import pkgutil
import sys
from importlib import import_module
from types import ModuleType

from lexicons.errors import InputError
from triage import commands

COMMAND_NAMES = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name[0] != "_"]
# Django's own commands that read or write our data.
DJANGO_DATA_COMMANDS = {
    "changepassword",
    "clearsessions",
    "createsuperuser",
    "dumpdata",
    "flush",
    "loaddata",
    "migrate",
    "runserver",
    "shell",
}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "triage.settings"
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    try:
        if name in COMMAND_NAMES:
            run_command(name, sys.argv[2:])
        elif name in ("-h", "--help"):
            print_overview()
        else:
            from django.core.management import execute_from_command_line

            from triage.core.startup import join_database

            if name in DJANGO_DATA_COMMANDS:
                join_database()
            execute_from_command_line()
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def load(name: str) -> ModuleType:
    return import_module(f"{commands.__name__}.{name}")


def run_command(name: str, arguments: list[str]) -> None:
    command = load(name)
    parser = argparse.ArgumentParser(prog=f"sms-triage {name}", description=command.__doc__)
    command.add_arguments(parser)
    options = parser.parse_args(arguments)
    if getattr(command, "USES_DATABASE", False):
        from triage.core.startup import open_database

        open_database()
    command.run(options)
    sys.stdout.flush()


def print_overview() -> None:
    print("usage: sms-triage COMMAND [--help]\n")
    for name in COMMAND_NAMES:
        print(f"  {name:18}{str(load(name).__doc__).splitlines()[0]}")
    print("\nDjango's own commands, such as `check --deploy`, work too.")
