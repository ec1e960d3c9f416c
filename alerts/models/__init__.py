from alerts.models import farmers, messages, notices, outbreaks, policy, routes

__all__ = ["farmers", "messages", "notices", "outbreaks", "policy", "routes"]
