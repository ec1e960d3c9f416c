"""The model's commands. Each module holds one, under the name `command`."""
