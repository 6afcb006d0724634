"""The places that messages can be about, and the ways in which people write them."""

from django.db import models
from django.utils.translation import gettext_lazy as _

MAX_NAME_LENGTH = 100


class Place(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    pcode = models.CharField(max_length=40, unique=True)
    level = models.PositiveSmallIntegerField(help_text="1 is the largest division of a country.")
    parent = models.ForeignKey(
        "self", null=True, blank=True, on_delete=models.PROTECT, related_name="children"
    )
    lon = models.FloatField(null=True, blank=True)
    lat = models.FloatField(null=True, blank=True)
    boundary = models.JSONField(null=True, blank=True, help_text="The coordinates of a GeoJSON MultiPolygon.")
    added_by_staff = models.BooleanField(default=False)

    class Meta:
        ordering = ["name", "level"]

    def __str__(self) -> str:
        return self.name


class PlaceName(models.Model):
    """One spelling of a place. The main name has a row too."""

    class Use(models.TextChoices):
        AUTOMATIC = "automatic", _("Unless it is a common word")
        ALWAYS = "always", _("Always")
        NEVER = "never", _("Never")

    place = models.ForeignKey(Place, on_delete=models.CASCADE, related_name="names")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    use = models.CharField(max_length=10, choices=Use, default=Use.AUTOMATIC)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["place", "name"], name="place_name_once")]

    def __str__(self) -> str:
        return self.name
