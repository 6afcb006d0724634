from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("quality", "0002_category_ids")]

    operations = [migrations.RemoveField("draw", "in_tails"), migrations.RemoveField("draw", "belongs")]
