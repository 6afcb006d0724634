from datetime import timedelta

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def members_of(apps, group, after):
    place_ids, level = set(), {group.place_id} - {None}
    while level:
        place_ids |= level
        inside = apps.get_model("gazetteer", "Place").objects.filter(parent__in=level)
        level = set(inside.values_list("pk", flat=True)) - place_ids
    memberships = apps.get_model("announcements", "Membership").objects.filter(
        models.Q(group=group) | models.Q(group__place__in=place_ids), sender__gt=after
    )
    return set(memberships.values_list("sender", flat=True))


def add_mailing(apps, sent, texts, *, recipients, left_out, resume_after, **fields):
    """`texts` maps senders to their texts. Old counts do not say whom they were of, nor why one is missing."""
    mailing = apps.get_model("announcements", "Mailing").objects.create(
        subject=f"{sent._meta.model_name} {sent.pk}", group=sent.group, author_id=sent.author_id, **fields
    )
    waiting = members_of(apps, sent.group, resume_after) if sent.group and resume_after is not None else ()
    by_sender = {pk: {"state": "queued"} for pk in waiting}
    by_sender |= {pk: {"state": "unknown", "outgoing_id": text} for pk, text in texts.items()}
    rows = [{"sender_id": pk, **row} for pk, row in by_sender.items()]
    rows += [{"state": "unknown"}] * (recipients - len(rows)) + [{"state": "skipped"}] * left_out
    dispatch = apps.get_model("announcements", "Dispatch")
    dispatch.objects.bulk_create(
        dispatch(mailing=mailing, is_confidential=row["state"] != "skipped", **row) for row in rows
    )


def add_mailings(apps, schema_editor):
    bulk = apps.get_model("ingest", "Outgoing").objects.filter(purpose="bulk", in_reply_to=None)
    for sent in apps.get_model("announcements", "Announcement").objects.filter(by_sms=True).order_by("pk"):
        expires_at = sent.created_at + timedelta(hours=24)
        texts = bulk.filter(created_at__gte=sent.created_at, author_id=sent.author_id, expires_at=expires_at)
        add_mailing(
            apps,
            sent,
            dict(texts.values_list("sender", "pk")),
            recipients=sent.recipients - sent.refused,
            left_out=sent.refused,
            resume_after=sent.last_sender_id if sent.queuing else None,
            text=sent.text,
            created_at=sent.created_at,
            expires_at=expires_at,
            closes_at=sent.created_at + timedelta(days=7),
        )
    for sent in apps.get_model("polls", "Poll").objects.filter(sent_here=True):
        choices = [f"{at}. {choice}" for at, choice in enumerate(sent.choices, 1)]
        if any(character.isdigit() for character in "".join(sent.choices)):
            choices = [" / ".join(sent.choices)]
        add_mailing(
            apps,
            sent,
            dict(sent.recipients.values_list("sender", "outgoing")),
            recipients=sent.asked,
            left_out=sent.left_out,
            resume_after=sent.last_id if sent.stage == "asking" else None,
            text="\n".join([sent.question, *choices]),
            created_at=sent.opens_at,
            expires_at=sent.closes_at,
            closes_at=sent.closes_at,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("announcements", "0003_group_from_view"),
        ("ingest", "0003_pull_scheduled_at"),
        ("polls", "0001_initial"),
        ("replies", "0002_merge_senders"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dispatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("sent", "Sent"),
                            ("unknown", "Unknown"),
                            ("failed", "Failed"),
                            ("skipped", "Not sent"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=300)),
                ("is_confidential", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Mailing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(max_length=40, unique=True)),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("closes_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="dispatch",
            name="outgoing",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="ingest.outgoing",
            ),
        ),
        migrations.AddField(
            model_name="dispatch",
            name="sender",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="ingest.sender"
            ),
        ),
        migrations.AddField(
            model_name="mailing",
            name="author",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="mailing",
            name="group",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="announcements.group",
            ),
        ),
        migrations.AddField(
            model_name="dispatch",
            name="mailing",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="dispatches",
                to="announcements.mailing",
            ),
        ),
        migrations.AddIndex(
            model_name="dispatch",
            index=models.Index(
                condition=models.Q(("state", "queued")), fields=["mailing", "id"], name="to_queue"
            ),
        ),
        migrations.AddConstraint(
            model_name="dispatch",
            constraint=models.UniqueConstraint(fields=("mailing", "sender"), name="dispatched_once"),
        ),
        migrations.RunPython(add_mailings, migrations.RunPython.noop),
        migrations.RemoveIndex(
            model_name="announcement",
            name="announcements_queuing",
        ),
        migrations.RemoveField(
            model_name="announcement",
            name="last_sender_id",
        ),
        migrations.RemoveField(
            model_name="announcement",
            name="queuing",
        ),
        migrations.RemoveField(
            model_name="announcement",
            name="refused",
        ),
    ]
