from devices.models import nodes

__all__ = ["nodes"]
