from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def trust_working_modems(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """They hold farmers' numbers already, and an upgrade must not stop their warnings."""
    nodes = apps.get_model("devices", "Node")._base_manager.using(schema_editor.connection.alias)
    nodes.filter(has_modem=True, token_digest__isnull=False).update(trusted=True)


class Migration(migrations.Migration):
    dependencies = [("devices", "0001_initial")]

    operations = [
        migrations.AddField(model_name="node", name="trusted", field=models.BooleanField(default=False)),
        migrations.RunPython(trust_working_modems, migrations.RunPython.noop),
    ]
