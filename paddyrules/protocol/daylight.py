"""When there is light to photograph by. The server asks too, so as not to miss a node at night."""

from datetime import datetime

from astral import Observer, sun

# Lower than this, about 25 minutes after sunrise in the tropics, the light is too red to judge leaves by.
LOWEST_SUN_DEGREES = 5


def is_daylight(latitude: float, longitude: float, when: datetime) -> bool:
    return sun.elevation(Observer(latitude, longitude), when) >= LOWEST_SUN_DEGREES
