from django.db import migrations, models


def lower_unlearnt_limit(apps, schema_editor):
    settings = apps.get_model("announcements", "AnnouncementSettings")
    settings.objects.filter(clearly_urgent=0.35).update(clearly_urgent=0.3)


class Migration(migrations.Migration):
    dependencies = [("announcements", "0001_initial")]

    operations = [
        migrations.AlterField("announcementsettings", "clearly_urgent", models.FloatField(default=0.3)),
        migrations.RunPython(lower_unlearnt_limit, migrations.RunPython.noop),
    ]
