from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("files", "0002_import_rewritten"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="unread_values",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
