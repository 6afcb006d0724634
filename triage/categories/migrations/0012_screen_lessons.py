from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("categories", "0011_follow_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="screenfit",
            name="lessons",
            field=models.CharField(db_default="", max_length=64),
        ),
    ]
