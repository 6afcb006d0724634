from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("inbox", "0001_initial"), ("categories", "0006_cases_and_languages")]

    operations = [migrations.RenameModel("Case", "Need")]
