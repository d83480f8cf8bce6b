import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("key", models.TextField()),
                ("schedule", models.TextField(null=True)),
                ("scheduled_since", models.DateTimeField()),
                ("allow_private", models.BooleanField(default=False)),
                ("settings", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField()),
                ("retired_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="EditBatch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("store", models.TextField(db_index=True)),
                ("applied_by", models.TextField(default="")),
                ("undone_by", models.TextField(default="")),
                ("outcome", models.TextField(default="unfinished")),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("undone_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Issue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.TextField()),
                ("muted", models.TextField(null=True)),
                ("resolved_at", models.DateTimeField(null=True)),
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
                ("trigger", models.TextField(default="command")),
                ("idempotency_key", models.TextField(null=True)),
                ("queued_at", models.DateTimeField(null=True)),
                ("paused", models.BooleanField(default=False)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("takeovers", models.IntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("pages_before", models.BigIntegerField(default=0)),
                ("follow_up_due", models.BooleanField(default=False)),
                ("announced", models.BooleanField(default=False)),
                ("imported", models.BooleanField(default=False)),
                ("external_id", models.TextField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("session_key", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("session_data", models.TextField()),
                ("expire_date", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                ("url", models.TextField()),
                ("scheduled_since", models.DateTimeField(null=True)),
                ("allow_private", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(unique=True)),
                ("machine", models.TextField()),
                ("heartbeat", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="CampaignCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("status", models.TextField()),
                ("trigger", models.TextField()),
                ("claim_language", models.TextField(null=True)),
                ("queued_at", models.DateTimeField()),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("phase", models.TextField(default="check")),
                ("done", models.IntegerField(default=0)),
                ("total", models.IntegerField(default=0)),
                ("counts", models.JSONField(default=dict)),
                ("detail", models.TextField(null=True)),
                ("owner", models.TextField(default="")),
                ("epoch", models.IntegerField(default=0)),
                ("heartbeat", models.DateTimeField(null=True)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("announced", models.BooleanField(default=False)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="store.campaign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClaimFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prepared_at", models.DateTimeField()),
                ("links", models.IntegerField()),
                ("archive", models.BinaryField()),
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.campaign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("terms", models.JSONField()),
                ("uploaded", models.BooleanField()),
                ("added_at", models.DateTimeField()),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="store.campaign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Backlink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.TextField()),
                ("target", models.TextField()),
                ("anchor", models.TextField(null=True)),
                ("price", models.TextField(null=True)),
                ("currency", models.TextField(null=True)),
                ("vendor", models.TextField(null=True)),
                ("order_number", models.TextField(null=True)),
                ("expires", models.DateField(null=True)),
                ("line", models.IntegerField(null=True)),
                ("target_site", models.TextField()),
                ("retired_at", models.DateTimeField(null=True)),
                ("standing", models.TextField()),
                ("reasons", models.TextField()),
                ("checked_at", models.DateTimeField(null=True)),
                ("first_seen", models.DateTimeField(null=True)),
                ("last_seen", models.DateTimeField(null=True)),
                ("lost_at", models.DateTimeField(null=True)),
                ("missed_at", models.DateTimeField(null=True)),
                ("unverified_since", models.DateTimeField(null=True)),
                ("unresolved_since", models.DateTimeField(null=True)),
                ("review_at", models.DateTimeField(null=True)),
                ("anchor_seen", models.TextField(null=True)),
                ("followed", models.BooleanField(null=True)),
                ("leads_to", models.TextField(null=True)),
                ("announced", models.DateField(null=True)),
                ("result", models.TextField(null=True)),
                (
                    "resold_from",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="store.backlink"
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="store.campaign",
                    ),
                ),
                (
                    "delivery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="store.delivery"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("page", models.TextField()),
                ("name", models.TextField()),
                ("url", models.TextField()),
                ("title", models.TextField()),
                ("before", models.BinaryField()),
                ("after", models.BinaryField()),
                ("encoding", models.TextField()),
                ("state", models.TextField(default="pending")),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="edits", to="store.editbatch"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="InsertedLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("offset", models.IntegerField()),
                ("text", models.TextField()),
                ("target", models.TextField()),
                ("term", models.TextField()),
                ("line", models.IntegerField()),
                ("before", models.TextField()),
                ("after", models.TextField()),
                ("to_orphan", models.BooleanField()),
                ("sighting", models.TextField(default="unchecked")),
                ("sighted_in", models.BigIntegerField(null=True)),
                (
                    "edit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="store.edit"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="LinkEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.TextField(null=True)),
                ("at", models.DateTimeField()),
                ("kind", models.TextField()),
                ("reasons", models.TextField()),
                ("before", models.TextField(null=True)),
                ("after", models.TextField(null=True)),
                (
                    "found_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="events",
                        to="store.campaigncheck",
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="store.backlink"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LoginAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("address", models.TextField()),
                ("at", models.DateTimeField()),
            ],
            options={
                "indexes": [models.Index(fields=["at"], name="login_attempt_time")],
            },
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
        ),
        migrations.CreateModel(
            name="FixList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", models.BinaryField()),
                (
                    "run",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.run"),
                ),
            ],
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
        ),
        migrations.AddField(
            model_name="run",
            name="site",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="store.site"),
        ),
        migrations.CreateModel(
            name="ProposedLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("offset", models.IntegerField()),
                ("text", models.TextField()),
                ("target", models.TextField()),
                ("term", models.TextField()),
                ("line", models.IntegerField()),
                ("before", models.TextField()),
                ("after", models.TextField()),
                ("store", models.TextField()),
                ("page", models.TextField()),
                ("name", models.TextField()),
                ("url", models.TextField()),
                ("version", models.TextField()),
                ("proposed_at", models.DateTimeField(auto_now_add=True)),
                ("rejected_at", models.DateTimeField(null=True)),
                ("rejected_by", models.TextField(default="")),
                (
                    "site",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"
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
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("channel", models.TextField()),
                ("body", models.TextField()),
                ("attempts", models.IntegerField(default=0)),
                ("due_at", models.DateTimeField(db_index=True)),
                (
                    "site",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LinkJob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("ids", models.JSONField(default=list)),
                ("asked_by", models.TextField(default="")),
                ("language", models.TextField()),
                ("status", models.TextField(db_index=True)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("done", models.IntegerField(default=0)),
                ("total", models.IntegerField(default=0)),
                ("result", models.TextField(default="")),
                ("problem", models.TextField(default="")),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "site",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"),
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
        migrations.AddField(
            model_name="editbatch",
            name="site",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="store.site"
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="site",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="campaigns", to="store.site"
            ),
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("label", models.TextField(default="")),
                ("value", models.FloatField(default=0)),
                (
                    "site",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.site"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("term", models.TextField()),
                ("key", models.TextField()),
                ("target_url", models.TextField()),
                ("is_active", models.BooleanField(default=True)),
                ("forms", models.JSONField(default=list)),
                ("lock_version", models.IntegerField(default=0)),
                ("external_id", models.TextField(null=True)),
                ("imported_version", models.IntegerField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="terms", to="store.site"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("key", models.TextField(unique=True)),
                ("role", models.TextField()),
                ("password", models.TextField()),
                ("limited", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("sites", models.ManyToManyField(related_name="+", to="store.site")),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField()),
                ("delivery", models.TextField()),
                (
                    "user",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="store.user"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField(unique=True)),
                ("hint", models.TextField()),
                ("label", models.TextField(default="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to="store.user"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="campaigncheck",
            index=models.Index(fields=["status"], name="check_status"),
        ),
        migrations.AddIndex(
            model_name="campaigncheck",
            index=models.Index(
                condition=models.Q(("announced", False)), fields=["announced"], name="check_unannounced"
            ),
        ),
        migrations.AddConstraint(
            model_name="campaigncheck",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("queued", "running"))), fields=("campaign",), name="one_active_check"
            ),
        ),
        migrations.AddIndex(
            model_name="backlink",
            index=models.Index(fields=["campaign", "id"], name="backlink_order"),
        ),
        migrations.AddIndex(
            model_name="backlink",
            index=models.Index(fields=["target_site"], name="backlink_target"),
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("run", "number"), name="one_page_per_number"),
        ),
        migrations.AddConstraint(
            model_name="allsources",
            constraint=models.UniqueConstraint(fields=("run", "fingerprint"), name="one_source_list"),
        ),
        migrations.AddConstraint(
            model_name="setting",
            constraint=models.UniqueConstraint(fields=("site", "key"), name="one_setting_per_site"),
        ),
        migrations.AddConstraint(
            model_name="setting",
            constraint=models.UniqueConstraint(
                condition=models.Q(("site", None)), fields=("key",), name="one_default_setting"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["imported", "-id"], name="run_order"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["status"], name="run_status"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("follow_up_due", True)), fields=["follow_up_due"], name="run_follow_up"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("queued", "running"))),
                fields=("site",),
                name="one_active_run_per_site",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("site", "idempotency_key"), name="one_run_per_request"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("site", "external_id"), name="one_imported_run"),
        ),
        migrations.AddIndex(
            model_name="proposedlink",
            index=models.Index(fields=["site", "rejected_at"], name="proposed_link_state"),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(fields=["site", "until", "id"], name="occurrence_span"),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(fields=["site", "since", "state", "id"], name="occurrence_start"),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(
                condition=models.Q(("fixed_in__isnull", False)),
                fields=["site", "fixed_in", "id"],
                name="occurrence_fix",
            ),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(fields=["site", "until", "type", "id", "severity"], name="occurrence_type"),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(fields=["site", "until", "severity", "id", "type"], name="occurrence_severity"),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(fields=["site", "id", "until", "type", "severity"], name="occurrence_of_earlier_run"),
        ),
        migrations.AddIndex(
            model_name="issue",
            index=models.Index(
                condition=models.Q(("resolved_at__isnull", False)), fields=["site", "id"], name="issue_resolved"
            ),
        ),
        migrations.AddIndex(
            model_name="issue",
            index=models.Index(condition=models.Q(("muted__isnull", False)), fields=["site", "id"], name="issue_muted"),
        ),
        migrations.AddConstraint(
            model_name="issue",
            constraint=models.UniqueConstraint(fields=("site", "fingerprint"), name="one_issue_per_site"),
        ),
        migrations.AddConstraint(
            model_name="campaign",
            constraint=models.UniqueConstraint(fields=("site", "key"), name="one_campaign_per_name"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("site", "name", "label"), name="one_tally"),
        ),
        migrations.AddConstraint(
            model_name="term",
            constraint=models.UniqueConstraint(fields=("site", "key"), name="one_term_per_site"),
        ),
        migrations.AddConstraint(
            model_name="term",
            constraint=models.UniqueConstraint(fields=("site", "external_id"), name="one_imported_term"),
        ),
    ]
