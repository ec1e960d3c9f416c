"""What the dashboard and the read API both say about plots and periods. Nothing here writes."""
