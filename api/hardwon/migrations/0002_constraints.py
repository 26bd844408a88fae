"""What must hold whatever the code does. Tortoise ignores `Meta.constraints`, so these are plain SQL."""

from tortoise import migrations
from tortoise.migrations import operations

UNIQUE = {
    "one_organisation_per_key": "organisation (key)",
    "one_member_per_email": "person (organisation_id, email) WHERE removed_at IS NULL",
    "one_member_per_account": "person (organisation_id, account_id) WHERE removed_at IS NULL",
    "one_account_per_identity": "account (issuer, subject)",
    "one_project_per_key": "project (organisation_id, key)",
    "one_role_per_project": "project_member (person_id, project_id)",
    "one_space_per_key": "space (organisation_id, key)",
    "one_token_per_digest": "token (digest)",
    "one_task_per_key": "task (project_id, key)",
    "one_active_name_per_scope": "entry (scope_id, name) WHERE state = 'ACTIVE'",
    "one_revision_per_version": "revision (entry_id, version)",
    "one_live_pass_per_project": "pass (project_id) WHERE state IN ('QUEUED', 'RUNNING')",
    "one_boundary_per_round": "boundary (task_id, task_round) WHERE NOT follow_up",
    "one_audit_boundary_per_day": "boundary (project_id, day)",
    "one_forge_hook_per_project": "forge_hook (project_id)",
    "one_forge_delivery_per_body": "forge_delivery (project_id, digest)",
    "one_pull_request_per_key": "pull_request (project_id, key)",
    "one_remark_per_key": "remark (pull_id, key)",
    "one_delivery_per_notification": "webhook_delivery (webhook_id, notification_id)",
    "one_notification_per_pass": "notification (pass_id)",
}
PARTIAL = {
    "material_still_kept": "material (organisation_id, created_at) WHERE characters > 0",
    "entries_by_ai": "entry (organisation_id, state, seq) WHERE author = 'AI'",
    "entries_of_stage": "entry (stage, organisation_id, state, seq) WHERE stage IS NOT NULL",
    "upfront_entries": "entry (organisation_id, state, seq) WHERE upfront = TRUE",
    "permanent_entries": "entry (organisation_id, state, seq) WHERE permanent = TRUE",
    "archived_entries": "entry (organisation_id, seq) WHERE state = 'ARCHIVED'",
    "events_of_stage": "audit_event (organisation_id, stage, seq) WHERE stage IS NOT NULL",
    "entries_from_task": "entry (source_task_id, seq) WHERE source_task_id IS NOT NULL",
    "events_of_pass": "audit_event (pass_id, seq) WHERE pass_id IS NOT NULL",
    "events_of_task": "audit_event (task_id, seq) WHERE task_id IS NOT NULL",
    "events_of_run": "audit_event (token_id, stage) WHERE stage IS NOT NULL",
}


class Migration(migrations.Migration):
    dependencies = [("hardwon", "0001_initial")]

    operations = [
        *(operations.RunSQL(f"CREATE UNIQUE INDEX {name} ON {index}") for name, index in UNIQUE.items()),
        *(operations.RunSQL(f"CREATE INDEX {name} ON {index}") for name, index in PARTIAL.items()),
    ]
