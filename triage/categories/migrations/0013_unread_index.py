from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("categories", "0012_screen_lessons")]

    operations = [
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(condition=models.Q(("unread", True)), fields=["case"], name="entry_unread"),
        ),
    ]
