import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Issue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.TextField()),
                ("muted", models.TextField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                ("url", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("status", models.TextField()),
                ("reason", models.TextField(null=True)),
                ("detail", models.TextField(null=True)),
                ("started_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(null=True)),
                ("pages_crawled", models.BigIntegerField(default=0)),
                ("issues_found", models.BigIntegerField(default=0)),
                ("pending", models.BigIntegerField(default=0)),
                ("resumed", models.BooleanField(default=False)),
                ("compared", models.BooleanField(default=False)),
                ("judged", models.BooleanField(default=False)),
                ("counts", models.JSONField(default=dict)),
                ("coverage", models.JSONField(default=dict)),
                ("load", models.JSONField(default=dict)),
                ("owner", models.TextField(default="")),
                ("epoch", models.IntegerField(default=0)),
                ("heartbeat", models.DateTimeField(null=True)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="store.site"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Occurrence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.BigIntegerField()),
                ("until", models.BigIntegerField(null=True)),
                ("fixed_in", models.BigIntegerField(null=True)),
                ("latest", models.BooleanField()),
                ("state", models.TextField()),
                ("type", models.TextField()),
                ("severity", models.TextField()),
                ("url", models.TextField()),
                ("details", models.TextField()),
                ("sources", models.BinaryField()),
                ("sources_total", models.BigIntegerField()),
                ("weight", models.FloatField()),
                (
                    "issue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="occurrences", to="store.issue"
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JournalBatch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", models.BinaryField()),
                (
                    "site",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"),
                ),
            ],
        ),
        migrations.AddField(
            model_name="issue",
            name="site",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"
            ),
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("url", models.TextField()),
                ("status", models.IntegerField(null=True)),
                ("error", models.TextField(null=True)),
                ("redirects_to", models.TextField(null=True)),
                ("depth", models.IntegerField(null=True)),
                ("inlinks", models.IntegerField()),
                ("rank", models.FloatField()),
                ("response_ms", models.IntegerField()),
                ("size", models.BigIntegerField(null=True)),
                ("in_sitemap", models.BooleanField()),
                ("lastmod", models.TextField(null=True)),
                ("indexable", models.BooleanField()),
                ("title", models.TextField(null=True)),
                ("description", models.TextField(null=True)),
                ("h1", models.TextField(null=True)),
                ("lang", models.TextField(null=True)),
                ("words", models.IntegerField(null=True)),
                ("canonical", models.TextField(null=True)),
                ("body_hash", models.TextField(null=True)),
                ("linked_from", models.BinaryField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.run"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "number"), name="one_page_per_number")],
            },
        ),
        migrations.CreateModel(
            name="AllSources",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.TextField()),
                ("sources", models.BinaryField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.run"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "fingerprint"), name="one_source_list")],
            },
        ),
        migrations.CreateModel(
            name="Setting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("value", models.JSONField()),
                (
                    "site",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("site", "key"), name="one_setting_per_site"),
                    models.UniqueConstraint(
                        condition=models.Q(("site", None)), fields=("key",), name="one_default_setting"
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("queued", "running"))),
                fields=("site",),
                name="one_active_run_per_site",
            ),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(fields=["site", "until"], name="occurrence_span"),
        ),
        migrations.AddConstraint(
            model_name="issue",
            constraint=models.UniqueConstraint(fields=("site", "fingerprint"), name="one_issue_per_site"),
        ),
    ]
