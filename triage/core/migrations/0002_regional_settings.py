from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial")]

    operations = [
        migrations.RenameModel("MessageLanguages", "RegionalSettings"),
        migrations.RenameField("regionalsettings", "codes", "languages"),
        migrations.AddField("regionalsettings", "country", models.CharField(blank=True, max_length=2)),
        migrations.AddField("regionalsettings", "time_zone", models.CharField(blank=True, max_length=64)),
    ]
