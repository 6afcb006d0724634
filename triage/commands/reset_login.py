"""Let someone who is locked out back in: print a new password, or remove their second factor."""

import argparse

from lexicons.errors import InputError

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument(
        "--two-factor", action="store_true", help="remove the second factor and keep the password"
    )


def run(options: argparse.Namespace) -> None:
    from triage.accounts.models import User
    from triage.governance.team.resets import reset_password, reset_second_factor

    user = User.objects.filter(username__iexact=options.name, is_active=True).first()
    if user is None:
        raise InputError(f"There is no open account named “{options.name}”.")
    if options.two_factor:
        reset_second_factor(None, user)
        print(f"{user.username} can now log in with the password alone, and set up an app again.")
    else:
        print(f"Username: {user.username}\nPassword: {reset_password(None, user)}")
