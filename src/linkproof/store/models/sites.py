"""Sites and their settings."""

from typing import ClassVar

from django.db import models
from django.db.models import Q


class Site(models.Model):
    #: The host without `www.`, which a site's twins share, or `folder:` and a path.
    key = models.TextField(unique=True)
    url = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class Setting(models.Model):
    #: None for the default of all sites.
    site = models.ForeignKey(Site, models.CASCADE, null=True, related_name="+")
    key = models.TextField()
    value = models.JSONField()

    class Meta:
        constraints: ClassVar = [
            models.UniqueConstraint(fields=["site", "key"], name="one_setting_per_site"),
            models.UniqueConstraint(fields=["key"], condition=Q(site=None), name="one_default_setting"),
        ]
