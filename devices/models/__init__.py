from devices.models import duties, nodes

__all__ = ["duties", "nodes"]
