from devices.models import duties, nodes, reports

__all__ = ["duties", "nodes", "reports"]
