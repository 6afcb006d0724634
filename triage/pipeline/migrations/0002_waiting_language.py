from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="waitingtranslation",
            name="language",
            field=models.CharField(blank=True, max_length=8),
        ),
    ]
