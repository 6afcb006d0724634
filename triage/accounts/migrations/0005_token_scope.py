from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_full_name"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="scope",
            field=models.CharField(
                choices=[
                    ("full", "Whatever you can do"),
                    ("tables", "Read-only: the tables, without texts"),
                    ("tables_with_texts", "Read-only: the tables, with texts"),
                ],
                default="full",
                max_length=20,
            ),
        ),
    ]
