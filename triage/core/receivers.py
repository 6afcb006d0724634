from ingest.regional import Regional, regional_source
from triage.core.models import RegionalSettings


@regional_source
def read_regional_settings() -> Regional:
    row = RegionalSettings.load()
    return Regional(row.languages, row.country, row.time_zone)
