import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("categories", "0008_merged_slugs_and_inherited_clearance"),
    ]

    operations = [
        migrations.AddField(
            model_name="keyword",
            name="without",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="ledger",
            name="forms",
            field=models.CharField(blank=True, db_default="", max_length=100),
        ),
        migrations.AddField(
            model_name="spellingrule",
            name="typed",
            field=models.CharField(blank=True, db_default="", max_length=100),
        ),
        migrations.CreateModel(
            name="WordBase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(db_index=True, max_length=100)),
                (
                    "word",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bases",
                        to="categories.word",
                    ),
                ),
            ],
        ),
    ]
