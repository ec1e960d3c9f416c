from alerts.models import farmers, messages, notices, outbreaks, policy

__all__ = ["farmers", "messages", "notices", "outbreaks", "policy"]
