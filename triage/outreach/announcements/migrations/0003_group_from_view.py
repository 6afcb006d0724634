from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("announcements", "0002_text_plain_warnings")]

    operations = [migrations.AddField("group", "from_view", models.BooleanField(default=False))]
