from alerts.channels.esms.webhooks import callback_path
from alerts.channels.zalo import Zalo

urlpatterns = [callback_path(Zalo())]
