from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("categories", "0004_screen_starter_categories"),
        ("quality", "0002_category_ids"),
        ("team", "0004_fill_audit_restrictions"),
    ]

    operations = [migrations.RemoveField("category", "slot")]
