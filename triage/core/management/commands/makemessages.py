from django.core.management.commands import makemessages


class Command(makemessages.Command):
    # An audit event's action is stored in English, and translated for whoever reads the log.
    xgettext_options = [*makemessages.Command.xgettext_options, "-kaudit:2", "-kdelete_and_audit:3"]
