from django.db import migrations, models

GIVEN = 2


def keep_languages(apps, schema_editor):
    """Until now only staff could give a message a language."""
    apps.get_model("categories", "Entry").objects.exclude(language="").update(language_source=GIVEN)


class Migration(migrations.Migration):
    dependencies = [
        ("categories", "0009_word_forms"),
    ]

    operations = [
        migrations.CreateModel(
            name="LanguageSweep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("basis", models.CharField(blank=True, max_length=300)),
                ("done_id", models.BigIntegerField(default=0)),
                ("last_id", models.BigIntegerField(default=0)),
            ],
            options={"abstract": False},
        ),
        migrations.AddField(
            model_name="entry",
            name="language_source",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("language_source", GIVEN)),
                fields=["language"],
                name="entry_language_given",
            ),
        ),
        migrations.RunPython(keep_languages, migrations.RunPython.noop),
    ]
