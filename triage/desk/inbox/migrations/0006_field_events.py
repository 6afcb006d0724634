from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0005_remove_assignments"),
    ]

    operations = [
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.CharField(
                choices=[
                    ("note", "noted"),
                    ("yes", "accepted it"),
                    ("no", "said it does not belong"),
                    ("unsure", "was unsure"),
                    ("code", "read it and chose no category"),
                    ("restrict", "restricted it"),
                    ("dismiss", "found nothing to do"),
                    ("spam", "set it aside as spam"),
                    ("reopen", "reopened it"),
                    ("urgent", "marked it urgent"),
                    ("not_urgent", "marked it not urgent"),
                    ("undo", "undid a decision"),
                    ("outcome", "set the outcome"),
                    ("due", "set the due time"),
                    ("done", "recorded what was done"),
                    ("assign", "assigned it"),
                    ("route", "A rule assigned it"),
                    ("follow_up", "The sender wrote again"),
                    ("reply", "replied"),
                    ("split", "split the case"),
                    ("merge", "merged two cases"),
                    ("language", "set the language"),
                    ("field", "set a field"),
                    ("take_over", "took it over"),
                    ("translate", "translated it"),
                    ("type_in", "typed it in"),
                    ("pass_on", "passed on the need alone"),
                    ("redact", "redacted it"),
                    ("place", "set the place"),
                    ("refer", "referred it"),
                    ("take_referral", "accepted the referral"),
                    ("decline_referral", "declined the referral"),
                    ("withdraw_referral", "withdrew the referral"),
                    ("progress", "reported progress"),
                    ("question", "asked a question"),
                    ("finish_referral", "finished the referral"),
                    ("answer", "wrote to the partner"),
                    ("share", "changed what the partner sees"),
                ],
                max_length=20,
            ),
        ),
    ]
