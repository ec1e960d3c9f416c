from alerts.models import farmers, messages, notices, outbreaks, policy, routes, sendings

__all__ = ["farmers", "messages", "notices", "outbreaks", "policy", "routes", "sendings"]
