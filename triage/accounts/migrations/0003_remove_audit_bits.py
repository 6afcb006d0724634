from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_key_check"), ("team", "0004_fill_audit_restrictions")]

    operations = [
        migrations.RemoveField("auditevent", "held"),
        migrations.RemoveField("auditevent", "cleared"),
    ]
